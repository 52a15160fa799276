import type { Memory } from '../../memory/memory';
import { Searcher, Workspace } from '../../vectors/searcher';
import { QuantizedSpace } from '../../vectors/spaces/quantized-space';
import type { VectorSet } from './vector-set';

/** Few servers have more shapes of vector than this. */
const MAX_SPACES = 8;

/** What one server's vector sets share, so that none needs an object of its own. */
export class Workshop {
  private readonly work: Workspace;
  /** The last made first. */
  private spaces: QuantizedSpace[] = [];
  private setsNumbered = 0;

  constructor(memory: Memory) {
    this.work = new Workspace(memory);
  }

  spaceFor({ quantization, dimensions }: VectorSet): QuantizedSpace {
    const known = this.spaces.find((it) => it.quantization === quantization && it.dimensions === dimensions);
    if (known) return known;
    this.spaces = [new QuantizedSpace(quantization, dimensions), ...this.spaces].slice(0, MAX_SPACES);
    return this.spaces[0];
  }

  searcherFor(set: VectorSet): Searcher {
    return new Searcher(set.nodes, this.spaceFor(set), this.work);
  }

  /** A set that was loaded has no number until it is asked for one. */
  number(set: VectorSet): number {
    set.serial ||= ++this.setsNumbered;
    return set.serial - 1;
  }
}
