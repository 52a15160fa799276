import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Int64, narrow, parseInt64 } from '../../../base/numbers/int64';
import { LOWER_F, LOWER_N, LOWER_T, OPEN_BRACE, OPEN_BRACKET, QUOTE } from '../text/characters';
import { DISTINCT_DIGITS, endOfDigits, type Numeric, readNumber } from '../text/numbers';
import { endOfString, endOfValue } from '../text/scanning';
import { contentOf, joined, type Sink, spells, unquoted, write } from '../text/strings';
import { largeString, piecesOf } from './large-values';
import { NameIndex } from './name-index';
import type { Page } from './pages';
import type { Parts } from './parts';
import { isReference, referredPart } from './reference';
import { Tree } from './tree';

export enum Kind {
  Null,
  Boolean,
  Integer,
  Float,
  String,
  Array,
  Object,
}

/** A view of one value, in a document or in any canonical text. It is good until that changes. */
export class JsonNode {
  private knownSize = -1;

  constructor(
    /** Undefined where there are no large values. */
    readonly parts: Parts | undefined,
    readonly block: Block,
    /** Where its name starts, if it is a member, and otherwise the same as `start`. */
    readonly itemStart: number,
    /** Of its text, or of the reference that stands for it. */
    readonly start: number,
    readonly end: number,
    readonly parent: JsonNode | undefined,
    /** Among its parent's children. */
    readonly position: number,
    /** If its parent is large. */
    private readonly leaf: Page | undefined,
  ) {}

  static of({ block, start, length }: Slice, parts?: Parts): JsonNode {
    return new JsonNode(parts, block, start, start, start + length, undefined, 0, undefined);
  }

  get kind(): Kind {
    switch (this.firstByte) {
      case QUOTE:
        return Kind.String;
      case OPEN_BRACE:
        return Kind.Object;
      case OPEN_BRACKET:
        return Kind.Array;
      case LOWER_T:
      case LOWER_F:
        return Kind.Boolean;
      case LOWER_N:
        return Kind.Null;
      default:
        return endOfDigits(this.block, this.start + 1, this.end) === this.end ? Kind.Integer : Kind.Float;
    }
  }

  get isArray(): boolean {
    return this.firstByte === OPEN_BRACKET;
  }

  get isObject(): boolean {
    return this.firstByte === OPEN_BRACE;
  }

  get isContainer(): boolean {
    return this.isArray || this.isObject;
  }

  get isString(): boolean {
    return this.firstByte === QUOTE;
  }

  get isNumber(): boolean {
    const { kind } = this;
    return kind === Kind.Integer || kind === Kind.Float;
  }

  get isLarge(): boolean {
    return isReference(this.block, this.end);
  }

  /** Only for a large array or object. */
  get tree(): Tree {
    return Tree.open(this.parts as Parts, referredPart(this.block, this.end));
  }

  /** For anything but a large array or object. */
  get text(): Slice {
    if (this.isLarge) return largeString(this.parts as Parts, referredPart(this.block, this.end));
    return new Slice(this.block, this.start, this.end - this.start);
  }

  get boolean(): boolean {
    return this.firstByte === LOWER_T;
  }

  /** An integer or a float, as the nearest double. */
  get number(): number {
    return readNumber(this.block, this.start, this.end);
  }

  /** From -2^63 to 2^64 - 1. */
  get integer(): Int64 {
    return this.end - this.start <= DISTINCT_DIGITS ? this.number : narrow(BigInt(this.text.toString()));
  }

  /** As in Redis, an integer from 2^63 on counts as a float here. */
  get numeric(): Numeric {
    const integer = parseInt64(this.text);
    return integer === undefined ? this.number : BigInt(integer);
  }

  /** A string's UTF-8 bytes, with no quotes or escapes. */
  get string(): Slice {
    return contentOf(this.text);
  }

  /** Only for a member: the text of its name, in quotes. */
  get nameText(): Slice {
    return new Slice(this.block, this.itemStart, this.start - 1 - this.itemStart);
  }

  /** As a byte string. Empty for what is no member. */
  get name(): string {
    return this.itemStart < this.start ? unquoted(this.nameText.toString()) : '';
  }

  /** An array's elements, or an object's members. */
  get size(): number {
    if (this.knownSize < 0) this.knownSize = this.countChildren();
    return this.knownSize;
  }

  /** Its first child. */
  first(): JsonNode | undefined {
    return this.isContainer ? this.at(0) : undefined;
  }

  /** Its next sibling. */
  next(): JsonNode | undefined {
    const { parent, leaf } = this;
    const position = this.position + 1;
    if (!parent) return undefined;
    if (!leaf) return parent.childFrom(this.end + 1, position);
    return position < leaf.first + leaf.count ? parent.childIn(leaf, position) : parent.at(position);
  }

  /** Only for an array or an object. */
  at(position: number): JsonNode | undefined {
    if (this.isLarge) {
      const { tree } = this;
      return position < tree.size ? this.childIn(tree.leafAt(position), position) : undefined;
    }
    let at = this.start + 1;
    for (let left = position; left > 0 && at < this.end - 1; left--) at = this.afterItem(at);
    return this.childFrom(at, position);
  }

  /** Takes the text of a name, in quotes. */
  member(name: string): JsonNode | undefined {
    if (!this.isObject) return undefined;
    if (this.isLarge) {
      const { tree } = this;
      const position = new NameIndex(tree).find(name);
      return position < 0 ? undefined : this.childIn(tree.leafAt(position), position);
    }
    for (
      let at = this.start + 1, position = 0;
      at + name.length < this.end;
      at = this.afterItem(at), position++
    )
      if (spells(this.block, at, name)) return this.childFrom(at, position);
    return undefined;
  }

  children(): JsonNode[] {
    const children: JsonNode[] = [];
    for (let child = this.first(); child; child = child.next()) children.push(child);
    return children;
  }

  /** The elements of an array, if all are numbers. */
  numbers(): number[] | undefined {
    if (!this.isArray) return undefined;
    const numbers: number[] = [];
    for (let child = this.first(); child; child = child.next()) {
      if (!child.isNumber) return undefined;
      numbers.push(child.number);
    }
    return numbers;
  }

  /** Its text, whatever its size; see `piecesOf`. */
  pieces(): Iterable<Slice> {
    if (!this.isLarge) return [this.text];
    return piecesOf(this.parts as Parts, referredPart(this.block, this.end), this.firstByte);
  }

  /** Its text in one piece, which is borrowed unless the value is a large array or object. */
  wholeText(): Slice {
    return this.isLarge ? joined([...this.pieces()]) : this.text;
  }

  writeTo(sink: Sink): void {
    if (this.isLarge) for (const piece of this.pieces()) write(sink, piece);
    else sink.raw(this.block, this.start, this.end - this.start);
  }

  private get firstByte(): number {
    return this.block.getUint8(this.start);
  }

  private countChildren(): number {
    if (!this.isContainer) return 0;
    if (this.isLarge) return this.tree.size;
    let count = 0;
    for (let at = this.start + 1; at < this.end - 1; at = this.afterItem(at)) count++;
    return count;
  }

  private valueStartOf(block: Block, itemStart: number, limit: number): number {
    return this.isObject ? endOfString(block, itemStart, limit) + 1 : itemStart;
  }

  private afterItem(itemStart: number): number {
    return endOfValue(this.block, this.valueStartOf(this.block, itemStart, this.end), this.end) + 1;
  }

  private childFrom(itemStart: number, position: number): JsonNode | undefined {
    const { block, end } = this;
    if (itemStart >= end - 1) return undefined;
    const start = this.valueStartOf(block, itemStart, end);
    return new JsonNode(
      undefined,
      block,
      itemStart,
      start,
      endOfValue(block, start, end),
      this,
      position,
      undefined,
    );
  }

  private childIn(leaf: Page, position: number): JsonNode {
    const itemStart = leaf.itemStart(position - leaf.first);
    const end = leaf.itemEnd(position - leaf.first);
    const start = this.valueStartOf(leaf.block, itemStart, end);
    return new JsonNode(this.parts, leaf.block, itemStart, start, end, this, position, leaf);
  }
}
