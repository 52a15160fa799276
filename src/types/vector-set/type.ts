import { Digest } from '../../store/entries/digest';
import { MODULE_OBJECT_CODE, type ValueType } from '../../store/entries/value-type';
import { moduleForm } from '../../store/rdb/codec';
import { QuantizedSpace } from '../../vectors/spaces/quantized-space';
import { readVectorSet } from './loading';
import { MODULE_NAME, MODULE_TYPE } from './record';
import { writeVectorSet } from './saving';
import { VECTOR_SET_BYTES, VectorSet } from './vector-set';

/** Of the elements, whatever their order and their links. */
function digestSet(set: VectorSet, digest: Digest): void {
  const { nodes, quantization, dimensions } = set;
  const space = new QuantizedSpace(quantization, dimensions);
  const sum = new Digest().add(new Digest().mix(String(nodes.size)).mix(String(dimensions)));
  for (let node = 0; node < nodes.size; node++) {
    const part = new Digest().mix(space.toRaw(...set.vectorOf(node)).elements).mix(set.nameOf(node));
    const attributes = set.attributesOf(node);
    sum.add(attributes ? part.mix(attributes) : part);
  }
  digest.add(sum);
}

export const VECTOR_SET: ValueType<VectorSet> = {
  code: 23,
  name: MODULE_TYPE.name,
  digestCode: MODULE_OBJECT_CODE,
  emptyBytes: VECTOR_SET_BYTES,
  open: (entry) => new VectorSet(entry),
  codec: {
    forms: moduleForm(MODULE_NAME, MODULE_TYPE, 'a vector set'),
    write: writeVectorSet,
    readers: {},
    moduleReaders: { [MODULE_TYPE.name]: readVectorSet },
  },
  visitSlots: (entry, cursor, visit) => new VectorSet(entry).visitSlots(cursor, visit),
  digest: digestSet,
};
