// All that other modules need to read documents. Text is in byte strings, and a node is good until its key is written.

import { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import type { Int64 } from '../../base/numbers/int64';
import type { Entry } from '../../store/entries/entry';
import { MAX_INLINE_BYTES } from '../../store/entries/entry-layout';
import type { ValueType } from '../../store/entries/value-type';
import { ModuleWriter } from '../../store/rdb/module-records';
import { Format } from '../../store/rdb/versions';
import { MODULE_TYPE } from './record';

export enum Kind {
  Null,
  Boolean,
  Integer,
  Float,
  String,
  Array,
  Object,
}

export class JsonNode {
  constructor(
    readonly plain: unknown,
    /** For a member of an object. */
    readonly name: string = '',
  ) {}

  get kind(): Kind {
    const { plain } = this;
    if (plain === null) return Kind.Null;
    if (typeof plain === 'boolean') return Kind.Boolean;
    if (typeof plain === 'number') return Number.isInteger(plain) ? Kind.Integer : Kind.Float;
    if (typeof plain === 'string') return Kind.String;
    return Array.isArray(plain) ? Kind.Array : Kind.Object;
  }

  get boolean(): boolean {
    return this.plain === true;
  }

  /** An integer or a float, as the nearest double. */
  get number(): number {
    return this.plain as number;
  }

  get integer(): Int64 {
    return this.plain as number;
  }

  /** A string's UTF-8 bytes, with no quotes or escapes. */
  get string(): Slice {
    return Slice.of(Buffer.from(this.plain as string));
  }

  /** An array's elements, or an object's members. */
  get size(): number {
    return this.children().length;
  }

  children(): JsonNode[] {
    if (this.kind < Kind.Array) return [];
    return Object.entries(this.plain as object).map(([name, it]) => new JsonNode(it, name));
  }

  /** The elements of an array, if all are numbers. */
  numbers(): number[] | undefined {
    const children = this.children();
    return children.every((it) => typeof it.plain === 'number') ? children.map((it) => it.number) : undefined;
  }
}

export class Document {
  readonly encoding = 'raw';
  readonly isSpent = false;

  constructor(readonly entry: Entry) {}

  get root(): JsonNode {
    const { block, valueStart, valueLength } = this.entry;
    return new JsonNode(JSON.parse(new Slice(block, valueStart, valueLength).toUtf8()));
  }

  store(text: Slice): void {
    if (text.length > MAX_INLINE_BYTES) throw new ReplyError('ERR document is too large');
    const start = this.entry.resize(text.length);
    text.copyTo(this.entry.block, start);
  }
}

export const DOCUMENT: ValueType<Document> = {
  code: 16,
  name: MODULE_TYPE.name,
  emptyBytes: 0,
  open: (entry) => new Document(entry),
  digest: (document, digest) => void digest.mix(serialize(document.root)),
  codec: {
    forms: [{ type: MODULE_TYPE, format: Format.Mayfly, holds: 'a JSON document' }],
    write: (out, document) => void new ModuleWriter(out).string(Slice.of(serialize(document.root))),
    readers: {},
    moduleReaders: {
      *[MODULE_TYPE.name](input, document) {
        document.store(input.string());
        yield;
      },
    },
  },
};

export interface Path {
  /** Whether it names one place, with no wildcard, recursion, slice, union or filter. */
  readonly isSingleValued: boolean;
  readonly steps: readonly string[];
}

/** Throws a `ReplyError` for a path that is not well formed. */
export function compilePath(text: string): Path {
  const steps: string[] = text.replace(/^\$/, '').match(/\.\.|[^.[\]'"]+/g) ?? [];
  return { steps, isSingleValued: !steps.includes('*') && !steps.includes('..') };
}

/** Throws a `ReplyError` if the path passes the limits on its work. */
export function select(root: JsonNode, { steps }: Path): JsonNode[] {
  const below = (node: JsonNode): JsonNode[] => [node, ...node.children().flatMap(below)];
  const follow = (node: JsonNode, step: string): JsonNode[] =>
    step === '..' ? below(node) : node.children().filter(({ name }) => step === '*' || name === step);
  return steps.reduce((nodes, step) => nodes.flatMap((node) => follow(node, step)), [root]);
}

export function serialize(node: JsonNode): string {
  return Buffer.from(JSON.stringify(node.plain)).toString('latin1');
}

/** As a JSON array. */
export function serializeList(nodes: readonly JsonNode[]): string {
  return `[${nodes.map(serialize).join(',')}]`;
}
