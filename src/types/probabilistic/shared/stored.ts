// What the records of the types have in common. A sheet is one string, which is moved a page at a time.

import type { Slice } from '../../../base/bytes/slice';
import { ensure, type Steps } from '../../../store/rdb/format';
import type { ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import { MAX_COMPRESSED_BYTES } from '../../../store/rdb/writer';
import { PAGE_BYTES } from './sheet';
import type { Sketch } from './sketch';

export function ensureSound(input: ModuleReader, condition: boolean): void {
  ensure(condition, `a value of the module type '${input.type.name}' is damaged`);
}

export function ensureVersion({ type }: ModuleReader, newest: number): void {
  ensure(
    type.version <= newest,
    `a value of the module type '${type.name}' has the unknown version ${type.version}`,
  );
}

/** A size or a tally. */
export function readNumber(input: ModuleReader): number {
  const value = input.unsigned();
  ensureSound(input, typeof value === 'number');
  return value as number;
}

export function* writeSheet(out: ModuleWriter, sketch: Sketch, index: number): Steps {
  const { length } = sketch.sheet(index);
  if (length <= MAX_COMPRESSED_BYTES) {
    out.string(sketch.sheet(index).read(0, length));
    if (index > 0) yield;
    return;
  }
  const content = out.longString(length);
  for (let offset = 0; offset < length; offset += PAGE_BYTES) {
    content.raw(sketch.sheet(index).partAt(offset));
    yield;
  }
}

/** Reads a string, which must be `length` bytes long, as a further sheet. `isSound` is asked about each page. */
export function* readSheet(
  input: ModuleReader,
  sketch: Sketch,
  length: number,
  isSound: (page: Slice) => boolean = () => true,
): Steps {
  const string = input.longString();
  ensureSound(input, string.length === length);
  const index = sketch.addSheet(length);
  for (let offset = 0; offset < length; offset += PAGE_BYTES) {
    if (offset > 0 || index > 0) yield;
    const page = string.content.raw(Math.min(PAGE_BYTES, length - offset));
    ensureSound(input, isSound(page));
    sketch.sheet(index).write(offset, page);
  }
}
