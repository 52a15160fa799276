import type { Slice } from '../../../base/bytes/slice';
import type { ValueType } from '../../../store/entries/value-type';
import { type Form, type Forms, moduleForm } from '../../../store/rdb/codec';
import type { Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import { Format } from '../../../store/rdb/versions';
import type { RdbWriter } from '../../../store/rdb/writer';
import { MODULE_NAME, RECORDS } from '../records';
import { areSound } from '../shared/grid';
import { sketchType } from '../shared/sketch-type';
import { ensureSound, ensureVersion, readNumber, readSheet, writeSheet } from '../shared/stored';
import { CELL_SIZES, USUAL_CELL_BYTES } from './cells';
import { bytesFor, COUNT_MIN_HEADER_BYTES, CountMinSketch } from './sketch';

/** It states the size of a cell. */
const SIZED_RECORD = { ...RECORDS.countMin, version: 1 };

const USUAL = moduleForm(MODULE_NAME, RECORDS.countMin, 'a count-min sketch');
const SIZED: Forms = [
  {
    type: SIZED_RECORD,
    format: Format.Redis8_12,
    module: MODULE_NAME,
    holds: 'a count-min sketch with a cell size',
  },
];

function write(writer: RdbWriter, sketch: CountMinSketch, form: Form): Steps {
  const out = new ModuleWriter(writer);
  out.unsigned(sketch.width);
  out.unsigned(sketch.depth);
  out.signed(sketch.total);
  if (form === SIZED[0]) out.unsigned(sketch.cellBytes);
  return writeSheet(out, sketch, 0);
}

/** Whether cells of 8 bytes are all below 2^63. */
function fitReplies(page: Slice): boolean {
  for (let at = 7; at < page.length; at += 8) if (page.byteAt(at) > 0x7f) return false;
  return true;
}

function* read(input: ModuleReader, sketch: CountMinSketch): Steps {
  ensureVersion(input, SIZED_RECORD.version);
  const [width, depth, total] = [readNumber(input), readNumber(input), input.signed()];
  const cellBytes = input.type.version === SIZED_RECORD.version ? readNumber(input) : USUAL_CELL_BYTES;
  const shape = { width, depth, cellBytes };
  ensureSound(input, areSound(shape) && CELL_SIZES.includes(cellBytes));
  // In Redis 8.6, whose cells are of the usual size, the total can wrap around.
  ensureSound(input, total >= 0 || cellBytes === USUAL_CELL_BYTES);
  sketch.setShape(shape);
  sketch.total = total;
  yield* readSheet(input, sketch, bytesFor(shape), cellBytes === 8 ? fitReplies : undefined);
}

export const COUNT_MIN: ValueType<CountMinSketch> = sketchType({
  code: 19,
  name: RECORDS.countMin.name,
  emptyBytes: COUNT_MIN_HEADER_BYTES,
  open: (entry) => new CountMinSketch(entry),
  describe: ({ width, depth, cellBytes, total }) => [width, depth, cellBytes, total].join(),
  codec: {
    forms: ({ cellBytes }) => (cellBytes === USUAL_CELL_BYTES ? USUAL : SIZED),
    write,
    readers: {},
    moduleReaders: { [RECORDS.countMin.name]: read },
  },
});
