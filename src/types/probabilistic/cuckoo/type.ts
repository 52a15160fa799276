import type { ValueType } from '../../../store/entries/value-type';
import { moduleForm } from '../../../store/rdb/codec';
import type { Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import type { RdbWriter } from '../../../store/rdb/writer';
import { MODULE_NAME, RECORDS } from '../records';
import { sketchType } from '../shared/sketch-type';
import { ensureSound, ensureVersion, readNumber, readSheet, writeSheet } from '../shared/stored';
import { CUCKOO_HEADER_BYTES, CuckooFilter } from './filter';
import { encodeHeader, isSound, layerBytes, type Shape } from './shape';

/** A record's fields, in order. Those before version 4 have only the first three, as no filter had options. */
const FIELDS = ['layers', 'buckets', 'items', 'deletes', 'bucketSize', 'maxIterations', 'expansion'] as const;
const FIRST_VERSION_WITH_OPTIONS = 4;
const ORIGINAL_FIELDS = FIELDS.slice(0, 3);
const ORIGINAL_OPTIONS = { deletes: 0, bucketSize: 2, maxIterations: 20, expansion: 1 };

function* write(writer: RdbWriter, filter: CuckooFilter): Steps {
  const out = new ModuleWriter(writer);
  const { shape } = filter;
  for (const field of FIELDS) out.unsigned(shape[field]);
  for (let index = 0; index < shape.layers; index++) {
    out.unsigned(layerBytes(shape, index) / shape.bucketSize);
    yield* writeSheet(out, filter, index);
  }
}

function* read(input: ModuleReader, filter: CuckooFilter): Steps {
  ensureVersion(input, RECORDS.cuckoo.version);
  const hasOptions = input.type.version >= FIRST_VERSION_WITH_OPTIONS;
  const stated = (hasOptions ? FIELDS : ORIGINAL_FIELDS).map((field) => [field, readNumber(input)]);
  const shape: Shape = { ...ORIGINAL_OPTIONS, ...Object.fromEntries(stated) };
  ensureSound(input, isSound(shape));
  for (let index = 0; index < shape.layers; index++) {
    const bytes = layerBytes(shape, index);
    if (hasOptions) ensureSound(input, readNumber(input) * shape.bucketSize === bytes);
    yield* readSheet(input, filter, bytes);
  }
  filter.setShape(shape);
}

export const CUCKOO: ValueType<CuckooFilter> = sketchType({
  code: 18,
  name: RECORDS.cuckoo.name,
  emptyBytes: CUCKOO_HEADER_BYTES,
  open: (entry) => new CuckooFilter(entry),
  describe: (filter) => encodeHeader(filter.shape).toString(),
  codec: {
    forms: moduleForm(MODULE_NAME, RECORDS.cuckoo, 'a cuckoo filter'),
    write,
    readers: {},
    moduleReaders: { [RECORDS.cuckoo.name]: read },
  },
});
