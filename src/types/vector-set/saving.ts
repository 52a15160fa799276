import { Slice } from '../../base/bytes/slice';
import { walkInSteps } from '../../store/rdb/codec';
import type { Steps } from '../../store/rdb/format';
import { ModuleWriter } from '../../store/rdb/module-records';
import type { RdbWriter } from '../../store/rdb/writer';
import { maxLinks } from '../../vectors/graph';
import { QuantizedSpace } from '../../vectors/spaces/quantized-space';
import { Contents, countNumbers, M_SHIFT, NodeVersion, packFloats, VERSION_SHIFT } from './layout';
import { rowOf, WEIGHT_BYTES } from './projection';
import { VectorSet } from './vector-set';

/** Nodes and links are written in their order, so that whoever loads them goes on to build the same graph. */
export function* writeVectorSet(writer: RdbWriter, { entry }: VectorSet): Steps {
  const out = new ModuleWriter(writer);
  // A view is good for one step only.
  const open = (): VectorSet => new VectorSet(entry);
  const { dimensions, inputDimensions, quantization, m, attributeCount, nodes } = open();
  out.unsigned(dimensions);
  out.unsigned(nodes.size);
  out.unsigned(quantization | (m << M_SHIFT));
  out.unsigned(
    (inputDimensions > 0 ? Contents.Projection : 0) | (attributeCount > 0 ? Contents.Attributes : 0),
  );
  if (inputDimensions > 0) {
    out.unsigned(inputDimensions);
    const matrix = out.longString(dimensions * inputDimensions * WEIGHT_BYTES);
    for (let index = 0; index < dimensions; index++) yield matrix.raw(rowOf(open(), index));
  }
  const space = new QuantizedSpace(quantization, dimensions);
  yield* walkInSteps(writer, nodes.size, (from, to) => {
    const set = open();
    for (let node = from; node < to; node++) writeElement(out, set, space, node);
  });
}

function writeElement(out: ModuleWriter, set: VectorSet, space: QuantizedSpace, node: number): void {
  const { nodes } = set;
  const { elements: vector, norm, range } = space.toRaw(...set.vectorOf(node));
  out.string(set.nameOf(node));
  if (set.attributeCount > 0) out.string(set.attributesOf(node) ?? Slice.empty());
  out.string(vector);

  const layers = Array.from({ length: nodes.levelOf(node) + 1 }, (_, layer) => nodes.linksOf(node, layer));
  // Ids end at the set's last, which is how a reader learns that.
  const firstId = set.lastId - nodes.size + 1;
  out.unsigned(countNumbers(layers, NodeVersion.Plain));
  out.unsigned(firstId + node);
  out.unsigned((layers.length - 1) | (NodeVersion.Plain << VERSION_SHIFT));
  for (const [layer, links] of layers.entries()) {
    out.unsigned(links.length);
    out.unsigned(Math.max(links.length, maxLinks(set.m, layer)));
    for (const link of links) out.unsigned(firstId + link);
  }
  out.unsigned(packFloats(norm, range));
}
