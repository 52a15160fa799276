import type { ValueType } from '../../../store/entries/value-type';
import { moduleForm } from '../../../store/rdb/codec';
import type { Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import type { RdbWriter } from '../../../store/rdb/writer';
import { MODULE_NAME, RECORDS } from '../records';
import { sketchType } from '../shared/sketch-type';
import { ensureSound, ensureVersion, readNumber, readSheet, writeSheet } from '../shared/stored';
import { BLOOM_HEADER_BYTES, BloomFilter } from './filter';
import { encodeHeader } from './header';
import { isSound, isSoundLayer, type LayerShape, MAX_HALVINGS, totalOf } from './shape';

/** The version of the record that brought each field. */
enum Since {
  Bits = 1,
  Options = 2,
  Expansion = 4,
}

const ORIGINAL_EXPANSION = 2;

function* write(writer: RdbWriter, filter: BloomFilter): Steps {
  const out = new ModuleWriter(writer);
  const { options, expansion, layers } = filter.shape;
  for (const field of [totalOf(layers, 'items'), layers.length, options, expansion]) out.unsigned(field);
  for (const [index, layer] of layers.entries()) {
    out.unsigned(layer.capacity);
    out.double(layer.errorRate);
    out.unsigned(layer.hashes);
    out.double(layer.bitsPerItem);
    out.unsigned(layer.bytes * 8);
    out.unsigned(layer.powerOfTwo);
    yield* writeSheet(out, filter, index);
    out.unsigned(layer.items);
  }
}

/** What comes before a layer's bits. Its count of items comes after them. */
function readLayer(input: ModuleReader): LayerShape {
  const capacity = readNumber(input);
  const errorRate = input.double();
  const hashes = readNumber(input);
  const bitsPerItem = input.double();
  const hasBits = input.type.version >= Since.Bits;
  const bytes = (hasBits ? readNumber(input) : Math.floor(capacity * bitsPerItem)) / 8;
  const powerOfTwo = hasBits ? readNumber(input) : 0;
  const layer = { capacity, items: 0, errorRate, bitsPerItem, hashes, bytes, powerOfTwo };
  ensureSound(input, isSoundLayer(layer));
  return layer;
}

function* read(input: ModuleReader, filter: BloomFilter): Steps {
  ensureVersion(input, RECORDS.bloom.version);
  const { version } = input.type;
  const items = readNumber(input);
  const count = readNumber(input);
  const options = version >= Since.Options ? readNumber(input) : 0;
  const expansion = version >= Since.Expansion ? readNumber(input) : ORIGINAL_EXPANSION;
  ensureSound(input, count <= MAX_HALVINGS);
  const layers: LayerShape[] = [];
  while (layers.length < count) {
    const layer = readLayer(input);
    yield* readSheet(input, filter, layer.bytes);
    layers.push({ ...layer, items: readNumber(input) });
  }
  const shape = { options, expansion, layers };
  ensureSound(input, isSound(shape, items));
  filter.setShape(shape);
}

export const BLOOM: ValueType<BloomFilter> = sketchType({
  code: 17,
  name: RECORDS.bloom.name,
  emptyBytes: BLOOM_HEADER_BYTES,
  open: (entry) => new BloomFilter(entry),
  describe: (filter) => encodeHeader(filter.shape).toString(),
  codec: {
    forms: moduleForm(MODULE_NAME, RECORDS.bloom, 'a Bloom filter'),
    write,
    readers: {},
    moduleReaders: { [RECORDS.bloom.name]: read },
  },
});
