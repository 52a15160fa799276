import type { Searcher } from './searcher';

/** The work grows with the square of a gap's size, so a larger one is closed in parts that overlap. */
const MAX_RIM = 64;

/** The nodes around one that was removed from a layer. They get links to each other for the paths that it was on. */
export class Gap {
  /** Both are square tables, by place in the rim. */
  private readonly distances: number[];
  private readonly linked: boolean[];
  /** Places that are joined by links within the rim have the same group. */
  private readonly groups: number[];
  private readonly wasMended: boolean[];

  private constructor(
    private readonly searcher: Searcher,
    private readonly rim: readonly number[],
    private readonly layer: number,
  ) {
    this.distances = new Array(rim.length ** 2).fill(0);
    this.linked = new Array(rim.length ** 2).fill(false);
    this.groups = rim.map((_, place) => place);
    this.wasMended = rim.map(() => false);
  }

  static close(searcher: Searcher, rim: number[], layer: number, minLinks: number, maxLinks: number): void {
    for (let from = 0; from < rim.length - 1; from += MAX_RIM - 1)
      new Gap(searcher, rim.slice(from, from + MAX_RIM), layer).mend(minLinks, maxLinks);
  }

  private mend(minLinks: number, maxLinks: number): void {
    const { rim, groups, wasMended } = this;
    const pairs = this.survey();
    const eachPair = (isWanted: (a: number, b: number) => boolean): void => {
      for (const pair of pairs) {
        const a = (pair / rim.length) | 0;
        const b = pair % rim.length;
        if (this.linked[pair] || !isWanted(a, b)) continue;
        if (this.countLinks(a) < maxLinks && this.countLinks(b) < maxLinks) this.link(a, b);
      }
    };
    const needsLink = (from: number, to: number): boolean =>
      !wasMended[from] && (this.countLinks(from) < minLinks || !this.leadsToward(from, to));
    eachPair((a, b) => groups[a] !== groups[b]);
    eachPair((a, b) => needsLink(a, b) || needsLink(b, a));
  }

  /** Fills the tables, and returns the pairs that have no link, the closest first. */
  private survey(): number[] {
    const { searcher, rim, distances } = this;
    const pairs: number[] = [];
    for (let a = 1; a < rim.length; a++) {
      searcher.aimAt(rim[a]);
      searcher.distancesTo(rim.slice(0, a)).forEach((distance, b) => {
        distances[a * rim.length + b] = distances[b * rim.length + a] = distance;
        if (searcher.nodes.areLinked(rim[a], rim[b], this.layer)) this.noteLink(a, b);
        else pairs.push(a * rim.length + b);
      });
    }
    return pairs.sort((x, y) => distances[x] - distances[y]);
  }

  /** Whether a greedy search for one place can get nearer to it from another. */
  private leadsToward(from: number, to: number): boolean {
    const { distances, linked } = this;
    const { length } = this.rim;
    for (let via = 0; via < length; via++)
      if (linked[from * length + via] && distances[via * length + to] <= distances[from * length + to])
        return true;
    return false;
  }

  private countLinks(place: number): number {
    return this.searcher.nodes.countLinks(this.rim[place], this.layer);
  }

  private link(a: number, b: number): void {
    this.searcher.nodes.link(this.rim[a], this.rim[b], this.layer);
    this.wasMended[a] = this.wasMended[b] = true;
    this.noteLink(a, b);
  }

  private noteLink(a: number, b: number): void {
    const { rim, linked, groups } = this;
    linked[a * rim.length + b] = linked[b * rim.length + a] = true;
    const merged = groups[b];
    if (merged === groups[a]) return;
    for (let place = 0; place < rim.length; place++) if (groups[place] === merged) groups[place] = groups[a];
  }
}
