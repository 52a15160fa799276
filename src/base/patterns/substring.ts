import type { Slice } from '../bytes/slice';
import { lowerCase } from './pattern';

/** Knuth, Morris and Pratt's search, which never reads a byte of the text twice. */
export class Substring {
  /** For each length of the needle's start: that of the longest shorter start that it ends with. */
  private borders: Int32Array | undefined = undefined;

  constructor(
    private readonly needle: Slice,
    private readonly ignoresCase: boolean,
  ) {}

  matches(text: Slice): boolean {
    const { length } = this.needle;
    if (length > text.length) return false;
    this.borders ??= this.findBorders();
    let matched = 0;
    for (let at = 0; at < text.length && matched < length; at++)
      matched = this.extend(matched, this.byteOf(text, at), this.borders);
    return matched === length;
  }

  private byteOf(bytes: Slice, at: number): number {
    return this.ignoresCase ? lowerCase(bytes.byteAt(at)) : bytes.byteAt(at);
  }

  /** How much of the needle is matched after one more byte. */
  private extend(matched: number, byte: number, borders: Int32Array): number {
    for (let length = matched; ; length = borders[length]) {
      if (this.byteOf(this.needle, length) === byte) return length + 1;
      if (length === 0) return 0;
    }
  }

  private findBorders(): Int32Array {
    const { needle } = this;
    const borders = new Int32Array(needle.length);
    for (let length = 2; length < needle.length; length++)
      borders[length] = this.extend(borders[length - 1], this.byteOf(needle, length - 1), borders);
    return borders;
  }
}
