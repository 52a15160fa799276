import { ReplyError } from '../../../base/errors';

export const MAX_SHAPE_POINTS = 100_000;
export const MAX_SHAPE_RINGS = 1000;

const TOKEN = /[ \t\r\n]*([(),]|[^ \t\r\n(),]+)/y;
const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const QUOTED_BYTES = 100;

/** Each of a polygon's rings as x, y, x, y and so on, the outer one first. */
export type Outline =
  { readonly point: readonly number[] } | { readonly rings: readonly (readonly number[])[] };

/** Reads a point or a polygon in the well-known text format. */
export function parseWkt(text: string): Outline {
  if (!text.startsWith('POI') && !text.startsWith('POL')) throw new ReplyError('unknown geometry type');
  return new WktReader(text).outline();
}

class WktReader {
  /** Empty at the end. */
  private token = '';
  private at = 0;
  private points = 0;

  constructor(private readonly text: string) {
    this.advance();
  }

  outline(): Outline {
    const type = this.text.startsWith('POI') ? 'POINT' : 'POLYGON';
    if (!this.accept(type)) throw this.failure(`Should start with '${type}'`);
    const outline = type === 'POINT' ? { point: this.point() } : { rings: this.rings() };
    if (this.token !== '') throw this.failure('Too many tokens');
    return outline;
  }

  private point(): number[] {
    this.expect('(');
    const point = [this.coordinate(), this.coordinate()];
    this.expect(')');
    return point;
  }

  private rings(): number[][] {
    const rings: number[][] = [];
    if (this.accept('EMPTY')) return rings;
    this.list(() => {
      if (rings.length === MAX_SHAPE_RINGS)
        throw new ReplyError(`geometry has more than ${MAX_SHAPE_RINGS} rings`);
      rings.push(this.ring());
    });
    return rings;
  }

  private ring(): number[] {
    const ring: number[] = [];
    this.list(() => {
      if (++this.points > MAX_SHAPE_POINTS)
        throw new ReplyError(`geometry has more than ${MAX_SHAPE_POINTS} points`);
      ring.push(this.coordinate(), this.coordinate());
    });
    return ring;
  }

  /** Redis does without the commas. */
  private list(readItem: () => void): void {
    this.expect('(');
    while (this.token !== ')' && this.token !== '') {
      readItem();
      this.accept(',');
    }
    this.expect(')');
  }

  private coordinate(): number {
    if (!NUMBER.test(this.token)) throw this.failure('Expected a coordinate');
    const value = Number(this.token);
    this.advance();
    return value;
  }

  private advance(): void {
    TOKEN.lastIndex = this.at;
    this.token = TOKEN.exec(this.text)?.[1] ?? '';
    this.at = TOKEN.lastIndex;
  }

  private accept(word: string): boolean {
    if (this.token.toUpperCase() !== word) return false;
    this.advance();
    return true;
  }

  private expect(word: string): void {
    if (!this.accept(word)) throw this.failure(`Expected '${word}'`);
  }

  private failure(reason: string): ReplyError {
    const place = this.token === '' ? '' : ` at '${this.token.slice(0, QUOTED_BYTES)}'`;
    return new ReplyError(`${reason}${place} in '${this.text.slice(0, QUOTED_BYTES)}'`);
  }
}
