// The first chunk of BF.SCANDUMP: little-endian fields with no padding, for the filter and then for each layer.

import { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { putInt64 } from '../../../store/rdb/writer';
import { getField } from '../shared/chunks';
import { isSound, type LayerShape, MAX_HALVINGS, type Shape, totalOf } from './shape';

enum Head {
  Items = 0,
  LayerCount = 8,
  Options = 12,
  Expansion = 16,
  End = 20,
}

enum Layer {
  Bytes = 0,
  Bits = 8,
  Items = 16,
  ErrorRate = 24,
  BitsPerItem = 32,
  Hashes = 40,
  Capacity = 44,
  PowerOfTwo = 52,
  End = 53,
}

export function encodeHeader({ options, expansion, layers }: Shape): Slice {
  const block = Block.allocate(Head.End + layers.length * Layer.End);
  putInt64(block, Head.Items, totalOf(layers, 'items'));
  block.setUint32(Head.LayerCount, layers.length, true);
  block.setUint32(Head.Options, options, true);
  block.setUint32(Head.Expansion, expansion, true);
  for (const [index, layer] of layers.entries()) {
    const at = Head.End + index * Layer.End;
    putInt64(block, at + Layer.Bytes, layer.bytes);
    putInt64(block, at + Layer.Bits, layer.bytes * 8);
    putInt64(block, at + Layer.Items, layer.items);
    block.setFloat64(at + Layer.ErrorRate, layer.errorRate, true);
    block.setFloat64(at + Layer.BitsPerItem, layer.bitsPerItem, true);
    block.setUint32(at + Layer.Hashes, layer.hashes, true);
    putInt64(block, at + Layer.Capacity, layer.capacity);
    block.setUint8(at + Layer.PowerOfTwo, layer.powerOfTwo);
  }
  return new Slice(block, 0, block.size);
}

/** Undefined if it is damaged. */
export function decodeHeader({ block, start, length }: Slice): Shape | undefined {
  if (length < Head.End) return undefined;
  const count = block.getUint32(start + Head.LayerCount, true);
  if (count > MAX_HALVINGS || length !== Head.End + count * Layer.End) return undefined;
  const layers: LayerShape[] = [];
  for (let at = start + Head.End; at < start + length; at += Layer.End) {
    const bytes = getField(block, at + Layer.Bytes);
    if (getField(block, at + Layer.Bits) !== bytes * 8) return undefined;
    layers.push({
      capacity: getField(block, at + Layer.Capacity),
      items: getField(block, at + Layer.Items),
      errorRate: block.getFloat64(at + Layer.ErrorRate, true),
      bitsPerItem: block.getFloat64(at + Layer.BitsPerItem, true),
      hashes: block.getUint32(at + Layer.Hashes, true),
      bytes,
      powerOfTwo: block.getUint8(at + Layer.PowerOfTwo),
    });
  }
  const options = block.getUint32(start + Head.Options, true);
  const shape = { options, expansion: block.getUint32(start + Head.Expansion, true), layers };
  return isSound(shape, getField(block, start + Head.Items)) ? shape : undefined;
}
