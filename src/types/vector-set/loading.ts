// Reads a vector set, graph and all. Removal trusts every link to have its reverse, so that is checked here.

import { Block } from '../../base/bytes/block';
import { INT32_MAX } from '../../base/numbers/int64';
import { NULL } from '../../memory/memory';
import { ensure, repeat, type Steps } from '../../store/rdb/format';
import type { ModuleReader } from '../../store/rdb/module-records';
import { Marks } from '../../vectors/marks';
import { NO_NODE } from '../../vectors/nodes';
import { elementBytes, Quantization, QuantizedSpace } from '../../vectors/spaces/quantized-space';
import { IdTable } from './id-table';
import { Contents, countNumbers, M_SHIFT, NodeVersion, unpackFloats, VERSION_SHIFT } from './layout';
import { rowOf, usualRow, WEIGHT_BYTES } from './projection';
import { MODULE_TYPE } from './record';
import { DEFAULT_M, MAX_DIMENSIONS, MAX_M, VectorSet } from './vector-set';

const MAX_LINKS = 4 * MAX_M;
const BYTE_MASK = 0xff;
const LINK_BYTES = 12;

export function* readVectorSet(input: ModuleReader, { entry }: VectorSet): Steps {
  ensure(input.type.version === MODULE_TYPE.version, 'a vector set is of an unknown version');
  const dimensions = readNumber(input, 1, MAX_DIMENSIONS);
  const size = input.count();
  const settings = readNumber(input, 0, INT32_MAX);
  const contents = readNumber(input, 0, Contents.Projection | Contents.Attributes);
  const quantization = settings & BYTE_MASK;
  ensure(quantization in Quantization, 'a vector set has an unknown quantization');
  const set = VectorSet.shape(entry, {
    dimensions,
    inputDimensions: contents & Contents.Projection ? readNumber(input, dimensions, MAX_DIMENSIONS) : 0,
    quantization,
    m: Math.min(MAX_M, settings >>> M_SHIFT || DEFAULT_M),
  });
  if (set.inputDimensions > 0) yield* readMatrix(input, set);
  const reader = new GraphReader(input, set, (contents & Contents.Attributes) !== 0);
  yield* repeat(size, () => reader.readElement());
  yield* reader.resolveLinks();
}

function readNumber(input: ModuleReader, min: number, max: number): number {
  const number = input.unsigned();
  ensure(number >= min && number <= max, 'a number in a vector set is out of range');
  return Number(number);
}

function* readMatrix(input: ModuleReader, set: VectorSet): Steps {
  const { dimensions, inputDimensions, nodes } = set;
  const { content, length } = input.longString();
  const rowBytes = inputDimensions * WEIGHT_BYTES;
  ensure(
    length === dimensions * rowBytes && length <= INT32_MAX,
    "a vector set's projection has the wrong size",
  );
  set.matrix = nodes.memory.allocate(length);
  let isUsual = true;
  for (let index = 0; index < dimensions; index++) {
    const row = rowOf(set, index);
    content.raw(rowBytes).copyTo(row.block, row.start);
    isUsual &&= row.equals(usualRow(inputDimensions, index));
    yield;
  }
  if (!isUsual) return;
  nodes.memory.free(set.matrix);
  set.matrix = NULL;
}

class GraphReader {
  private readonly space: QuantizedSpace;
  private readonly ids: IdTable;
  private readonly seen = new Marks();
  private readonly link = Block.allocate(LINK_BYTES);

  constructor(
    private readonly input: ModuleReader,
    private readonly set: VectorSet,
    private readonly hasAttributes: boolean,
  ) {
    this.space = new QuantizedSpace(set.quantization, set.dimensions);
    this.ids = new IdTable(set.entry.storage.random.int32());
  }

  /** Its links are left as serials of ids. */
  readElement(): void {
    const { input, set, ids } = this;
    const { nodes } = set;
    const name = input.string();
    const attributes = this.hasAttributes ? input.string() : undefined;
    const elements = input.string();
    ensure(elements.length === elementBytes(set.quantization, set.dimensions), 'a vector has the wrong size');
    ensure(set.find(name) === NO_NODE, 'a vector set has an element twice');

    const numberCount = input.count();
    const id = this.readId();
    const serial = ids.serialOf(id);
    ensure(ids.nodeOf(serial) === NO_NODE, 'two elements of a vector set have one id');
    const layers = this.readLayers(numberCount);
    const [norm, range] = unpackFloats(input.unsigned());

    const vector = this.space.fromRaw({ elements, norm, range });
    const node = set.add(name, attributes?.length ? attributes : undefined, () =>
      nodes.addLinked(vector, layers),
    );
    ids.setNode(serial, node);
    set.lastId = Math.max(set.lastId, id);
  }

  *resolveLinks(): Steps {
    const { nodes } = this.set;
    ensure(this.ids.size === nodes.size, 'a vector set has a link to no element');
    let balance = 0;
    let node = 0;
    yield* repeat(nodes.size, () => {
      for (let layer = nodes.levelOf(node); layer >= 0; layer--) balance ^= this.resolveLayer(node, layer);
      node++;
    });
    ensure(balance === 0, 'a vector set has a link that goes one way');
  }

  private readId(): number {
    return readNumber(this.input, 1, Number.MAX_SAFE_INTEGER);
  }

  /** `numberCount` is how many numbers the whole node is said to have. */
  private readLayers(numberCount: number): number[][] {
    const { input } = this;
    const levelAndVersion = readNumber(input, 0, INT32_MAX);
    const version = levelAndVersion >>> VERSION_SHIFT;
    ensure(version in NodeVersion, "a vector set's element is of an unknown version");
    const layers = Array.from({ length: (levelAndVersion & BYTE_MASK) + 1 }, () => {
      const count = input.count();
      readNumber(input, count, MAX_LINKS);
      const links: number[] = [];
      while (links.length < count) links.push(this.ids.serialOf(this.readId()));
      if (version === NodeVersion.WithFarthest) input.unsigned();
      return links;
    });
    ensure(numberCount === countNumbers(layers, version), "a vector set's element has the wrong size");
    return layers;
  }

  /** Returns a keyed hash of the links, in which each is cancelled by its reverse. */
  private resolveLayer(node: number, layer: number): number {
    const { seen, link } = this;
    const { nodes, entry } = this.set;
    const links = nodes.linksOf(node, layer);
    let hash = 0;
    seen.reset(nodes.size);
    seen.add(node);
    link.setInt32(0, layer);
    for (let i = 0; i < links.length; i++) {
      const neighbor = this.ids.nodeOf(links[i]);
      ensure(!seen.has(neighbor), 'a vector set has a link twice, or one from an element to itself');
      seen.add(neighbor);
      links[i] = neighbor;
      link.setInt32(4, Math.min(node, neighbor));
      link.setInt32(8, Math.max(node, neighbor));
      hash ^= entry.storage.hasher.at(link, 0, LINK_BYTES);
    }
    return hash;
  }
}
