// The list of a log's files, in Redis 7's format: one line each, such as
//
//   file appendonly.aof.2.base.rdb seq 2 type b
//
// The data is the base, then each increment in turn. Type h is for files that only wait to be deleted.

import { quote, splitWords } from '../../../base/bytes/quoting';
import type { AuxFields } from '../../../store/rdb/records';
import { LoadError } from '../disk';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

export interface Part {
  readonly name: string;
  readonly sequence: number;
}

export interface Manifest {
  readonly base?: Part;
  readonly increments: readonly Part[];
}

const SUFFIXES = { base: 'base.rdb', increment: 'incr.aof' };
export type PartKind = keyof typeof SUFFIXES;

/** The aux field by which a snapshot says that it is a base. */
export const BASE_AUX: AuxFields = { 'aof-base': 1 };

export function partNamed(prefix: string, kind: PartKind, sequence: number): Part {
  return { name: `${prefix}.${sequence}.${SUFFIXES[kind]}`, sequence };
}

export function partsOf({ base, increments }: Manifest): readonly Part[] {
  return base ? [base, ...increments] : increments;
}

export function formatManifest(manifest: Manifest): Buffer {
  const lines = partsOf(manifest).map((part) => {
    const name = Buffer.from(part.name).toString('latin1');
    const word = /^[\w.-]+$/.test(name) ? name : quote(name);
    return `file ${word} seq ${part.sequence} type ${part === manifest.base ? 'b' : 'i'}\n`;
  });
  return Buffer.from(lines.join(''), 'latin1');
}

/** Throws a `LoadError`. */
export function parseManifest(bytes: Buffer, path: string): Manifest {
  let base: Part | undefined;
  const increments: Part[] = [];
  for (const [i, line] of bytes.toString('latin1').replace(BYTE_ORDER_MARK, '').split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const refuse = (problem: string): LoadError => new LoadError(path, `line ${i + 1} ${problem}`);
    const { file = '', seq = '', type = '' } = fieldsOf(line);
    if (file === '' || !/^\d+$/.test(seq) || !/^[bih]$/.test(type)) {
      throw refuse("is not of the form 'file NAME seq NUMBER type b|i|h'");
    }
    if (/[/\\]/.test(file)) throw refuse('names a file in another folder');
    const part = { name: Buffer.from(file, 'latin1').toString(), sequence: Number(seq) };
    if (type === 'b') {
      if (base) throw refuse('names a second base');
      base = part;
    } else if (type === 'i') {
      if (part.sequence <= (increments.at(-1)?.sequence ?? -1)) throw refuse('is out of sequence');
      increments.push(part);
    }
  }
  if (!base && increments.length === 0) throw new LoadError(path, 'it names no file');
  return { base, increments };
}

function fieldsOf(line: string): Partial<Record<string, string>> {
  const words = splitWords(line) ?? [];
  if (words.length % 2 !== 0) return {};
  return Object.fromEntries(
    words.flatMap((word, i) => (i % 2 === 0 ? [[word.toLowerCase(), words[i + 1]]] : [])),
  );
}
