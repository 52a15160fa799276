import type { Searcher } from './searcher';

/** The work grows with the square of a gap's size, so a larger one is closed in parts that overlap. */
const MAX_RIM = 64;
const NO_PLACE = -1;

/** The nodes around one that was removed from a layer. They get links to each other for the paths that it was on. */
export class Gap {
  /** By place in the rim, the distances to the places before it. */
  private readonly distances: number[][] = [];
  /** By place, the places that it has links to. */
  private readonly links: number[][] = [];
  /** By place, how many links it has in all. */
  private readonly counts: number[] = [];
  /** Places that are joined by links within the rim are in the same group. */
  private readonly groups: number[];
  private readonly wasMended: boolean[];

  private constructor(
    private readonly searcher: Searcher,
    private readonly rim: readonly number[],
    private readonly layer: number,
    private readonly maxLinks: number,
  ) {
    this.groups = rim.map((_, place) => place);
    this.wasMended = rim.map(() => false);
  }

  static close(searcher: Searcher, rim: number[], layer: number, minLinks: number, maxLinks: number): void {
    for (let from = 0; from < rim.length - 1; from += MAX_RIM - 1) {
      const gap = new Gap(searcher, rim.slice(from, from + MAX_RIM), layer, maxLinks);
      gap.survey();
      while (gap.joinClosestGroups());
      for (let place = 0; place < gap.rim.length; place++) gap.makeUpForLoss(place, minLinks);
    }
  }

  private survey(): void {
    const { searcher, rim } = this;
    const { visited: inRim } = searcher.work;
    inRim.reset(searcher.nodes.size);
    for (let place = 0; place < rim.length; place++) {
      const links = searcher.nodes.linksOf(rim[place], this.layer);
      searcher.aimAt(rim[place]);
      this.distances.push(searcher.distancesTo(rim, place));
      this.links.push([]);
      this.counts.push(links.length);
      for (let i = 0; i < links.length; i++)
        if (inRim.has(links[i])) this.noteLink(place, rim.indexOf(links[i]));
      inRim.add(rim[place]);
    }
  }

  /** Returns whether there were two that could be joined. */
  private joinClosestGroups(): boolean {
    const { groups, distances } = this;
    let first = NO_PLACE;
    let second = NO_PLACE;
    let least = Infinity;
    for (let a = 1; a < groups.length; a++) {
      for (let b = 0; b < a; b++) {
        if (groups[a] === groups[b] || distances[a][b] > least || this.isFull(a) || this.isFull(b)) continue;
        first = a;
        second = b;
        least = distances[a][b];
      }
    }
    if (first !== NO_PLACE) this.link(first, second);
    return first !== NO_PLACE;
  }

  /** Links a place to the nearest that it has no way toward, or to the nearest of all if it is short of links. */
  private makeUpForLoss(place: number, minLinks: number): void {
    if (this.wasMended[place] || this.isFull(place)) return;
    const isShort = this.counts[place] < minLinks;
    let best = NO_PLACE;
    let least = Infinity;
    for (let other = 0; other < this.rim.length; other++) {
      if (other === place || this.distance(place, other) > least) continue;
      if (this.isFull(other) || this.links[place].includes(other)) continue;
      if (!isShort && this.leadsToward(place, other)) continue;
      best = other;
      least = this.distance(place, other);
    }
    if (best !== NO_PLACE) this.link(place, best);
  }

  /** Whether a greedy search for one place can get nearer to it from another, which has no link to it. */
  private leadsToward(from: number, to: number): boolean {
    const direct = this.distance(from, to);
    return this.links[from].some((via) => this.distance(via, to) <= direct);
  }

  private distance(a: number, b: number): number {
    return a > b ? this.distances[a][b] : this.distances[b][a];
  }

  private isFull(place: number): boolean {
    return this.counts[place] >= this.maxLinks;
  }

  private link(a: number, b: number): void {
    this.searcher.nodes.link(this.rim[a], this.rim[b], this.layer);
    this.counts[a]++;
    this.counts[b]++;
    this.wasMended[a] = this.wasMended[b] = true;
    this.noteLink(a, b);
  }

  private noteLink(a: number, b: number): void {
    const { groups } = this;
    this.links[a].push(b);
    this.links[b].push(a);
    const merged = groups[b];
    if (merged === groups[a]) return;
    for (let place = 0; place < groups.length; place++)
      if (groups[place] === merged) groups[place] = groups[a];
  }
}
