import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import type { SortedSet } from '../../zset/sorted-set';
import type { Position } from '../geohash';
import { Polygon } from '../polygon';
import { Box, Circle, type Shape } from '../shapes';
import { readBox, readCircle, readPolygon, readPosition } from './arguments';
import { type Match, placesWithin, positionOf } from './lookup';

const UNKNOWN_MEMBER = new ReplyError('ERR could not decode requested zset member');
const COUNT_NOT_POSITIVE = new ReplyError('ERR COUNT must be > 0');
const ANY_WITHOUT_COUNT = new ReplyError('ERR the ANY argument requires COUNT argument');
const MIN_SORTED_BATCH = 16;

enum Order {
  None = 0,
  Ascending = 1,
  Descending = -1,
}

/** Once `count` are in hand, those that come after all of them are passed over, and never sorted. */
function firstInOrder(matches: readonly Match[], order: Order, count: number): Match[] {
  const kept: Match[] = [];
  const sortAndCut = (): void => {
    kept.sort((a, b) => (a.distance === b.distance ? 0 : a.distance > b.distance ? order : -order));
    if (kept.length > count) kept.length = count;
  };
  let cutoff = Infinity;
  for (const match of matches) {
    if (match.distance * order >= cutoff || kept.push(match) < 2 * count + MIN_SORTED_BATCH) continue;
    sortAndCut();
    cutoff = kept[count - 1].distance * order;
  }
  sortAndCut();
  return kept;
}

/** The arguments of GEOSEARCH, GEORADIUS and their kin. Each `read…Option` returns how many words it took. */
export class SearchQuery {
  withDistances = false;
  withHashes = false;
  withPositions = false;
  destination: Slice | undefined = undefined;
  storesDistances = false;
  shape: Shape | undefined = undefined;
  private origin: 'member' | 'position' | 'centroid' | undefined = undefined;
  private centre: Position | undefined = undefined;
  private order = Order.None;
  private count = Infinity;
  private takesAny = false;

  constructor(
    private readonly args: Args,
    readonly set: SortedSet | undefined,
  ) {}

  get detailCount(): number {
    return Number(this.withDistances) + Number(this.withHashes) + Number(this.withPositions);
  }

  centreOnPosition(index: number): void {
    this.origin = 'position';
    this.centre = readPosition(this.args, index);
  }

  /** Any member will do for a missing key. */
  centreOnMember(index: number): void {
    this.origin = 'member';
    this.centre = positionOf(this.set, this.args.bytes(index));
    if (this.set && !this.centre) throw UNKNOWN_MEMBER;
  }

  /** `readOwnOption` reads those that not every command has. */
  readOptions(from: number, readOwnOption: (index: number) => number): void {
    for (let i = from; i < this.args.count; ) {
      const taken = this.readCommonOption(i) || readOwnOption(i);
      if (taken === 0) throw SYNTAX_ERROR;
      i += taken;
    }
  }

  readAreaOption(index: number): number {
    const { args, shape } = this;
    if (this.has(index, 'FROMMEMBER', 1) && (this.origin ?? 'member') === 'member') {
      this.centreOnMember(index + 1);
      return 2;
    }
    if (this.has(index, 'FROMLONLAT', 2) && (this.origin ?? 'position') === 'position') {
      this.centreOnPosition(index + 1);
      return 3;
    }
    if (this.has(index, 'BYRADIUS', 2) && (!shape || shape instanceof Circle)) {
      this.shape = readCircle(args, index + 1);
      return 3;
    }
    if (this.has(index, 'BYBOX', 3) && (!shape || shape instanceof Box)) {
      this.shape = readBox(args, index + 1);
      return 4;
    }
    if (this.has(index, 'BYPOLYGON', 2) && (shape ? shape instanceof Polygon : !this.origin)) {
      const polygon = readPolygon(args, index + 1);
      this.shape = polygon;
      this.origin = 'centroid';
      this.centre = polygon.centre;
      return 2 + 2 * polygon.vertices.length;
    }
    return 0;
  }

  readStoreOption(index: number): number {
    if (!this.has(index, 'STORE', 1) && !this.has(index, 'STOREDIST', 1)) return 0;
    this.destination = this.args.key(index + 1);
    this.storesDistances = this.args.is(index, 'STOREDIST');
    return 2;
  }

  /** `storer` is what errors call the thing that stores. */
  check(storer: string): void {
    if (this.destination && this.detailCount > 0) {
      throw new ReplyError(`ERR ${storer} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
    }
    if (!this.origin) throw this.lacks('FROMMEMBER or FROMLONLAT');
    if (!this.shape) throw this.lacks('BYRADIUS and BYBOX');
    if (this.takesAny && this.count === Infinity) throw ANY_WITHOUT_COUNT;
  }

  run(): Match[] {
    const { set, centre, shape, count, takesAny } = this;
    if (!set || !centre || !shape) return [];
    const matches = placesWithin(set, centre, shape, takesAny ? count : Infinity);
    const order = this.order === Order.None && count !== Infinity && !takesAny ? Order.Ascending : this.order;
    return order === Order.None ? matches : firstInOrder(matches, order, count);
  }

  private readCommonOption(index: number): number {
    const { args } = this;
    if (this.has(index, 'COUNT', 1)) {
      this.count = args.integer(index + 1);
      if (this.count <= 0) throw COUNT_NOT_POSITIVE;
      return 2;
    }
    if (args.is(index, 'WITHDIST')) this.withDistances = true;
    else if (args.is(index, 'WITHHASH')) this.withHashes = true;
    else if (args.is(index, 'WITHCOORD')) this.withPositions = true;
    else if (args.is(index, 'ANY')) this.takesAny = true;
    else if (args.is(index, 'ASC')) this.order = Order.Ascending;
    else if (args.is(index, 'DESC')) this.order = Order.Descending;
    else return 0;
    return 1;
  }

  private has(index: number, option: string, valueCount: number): boolean {
    return this.args.is(index, option) && index + valueCount < this.args.count;
  }

  private lacks(options: string): ReplyError {
    return new ReplyError(`ERR exactly one of ${options} can be specified for ${this.args.text(0)}`);
  }
}
