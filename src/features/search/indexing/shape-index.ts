import { ReplyError } from '../../../base/errors';
import type { Memory } from '../../../memory/memory';
import type { Field } from '../schema/definition';
import { boxOf, parseShape, reopenShape, type Shape } from '../shapes/shape';
import type { Column } from '../storage/column';
import { type Docs, keepDocs, toDocs } from '../storage/doc-lists';
import type { Ids } from '../storage/ids';
import { IntList } from '../storage/int-list';
import { NumberRows } from '../storage/number-rows';
import { Account, type SlotMap, type SlotWalk } from '../storage/slots';
import type { FieldIndex } from './field-index';
import type { Source } from './source';

/** Doubles, but for the last. */
enum Row {
  MinX = 0,
  MaxX = 2,
  MinY = 4,
  MaxY = 6,
  IsPresent = 8,
  Width = 10,
}

/** Widths are rounded up to a power of this. */
const WIDTH_STEP = 4;

/**
 * A GEOSHAPE field: the box around each shape. Boxes of like width are in the order of their left edges, so those
 * that may meet another box lie in one interval for each width.
 */
export class ShapeIndex implements FieldIndex {
  readonly account: Account;
  private readonly boxes: Column;
  private readonly byWidth = new Map<number, NumberRows>();

  constructor(
    private readonly field: Field,
    memory: Memory,
    private readonly docs: Ids,
  ) {
    this.account = new Account(memory);
    this.boxes = docs.addColumn(this.account, Row.Width);
  }

  private get system(): 'SPHERICAL' | 'FLAT' {
    return this.field.isSpherical ? 'SPHERICAL' : 'FLAT';
  }

  /** `doing` is for the error. */
  parse(text: string, doing: string): Shape {
    try {
      return parseShape(text, this.system);
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      throw new ReplyError(`Error ${doing}: ${error.message}`);
    }
  }

  /** The document must be one that the index `has`. */
  shapeOf(source: Source): Shape {
    return reopenShape(String(source.texts(this.field)?.[0]), this.system);
  }

  has(doc: number): boolean {
    return this.boxes.get(doc, Row.IsPresent) === 1;
  }

  set(doc: number, source: Source): boolean {
    const texts = source.texts(this.field);
    this.remove(doc);
    if (texts?.length && this.field.isIndexed)
      this.add(doc, this.parse(texts[0].toString(), 'indexing geoshape'));
    return texts !== undefined;
  }

  remove(doc: number): void {
    if (this.has(doc)) this.rowsFor(doc).delete(this.boxes.getDouble(doc, Row.MinX), doc);
    this.boxes.clear(doc);
  }

  /** Those that may meet the shape. */
  near(shape: Shape): Docs {
    const { minX, maxX, minY, maxY } = boxOf(shape);
    const { boxes } = this;
    const found = new IntList();
    for (const [width, rows] of this.byWidth) rows.collect({ min: minX - 2 * width, max: maxX }, found);
    return keepDocs(
      toDocs(found.view(), this.docs.end),
      (doc) =>
        boxes.getDouble(doc, Row.MaxX) >= minX &&
        boxes.getDouble(doc, Row.MaxY) >= minY &&
        boxes.getDouble(doc, Row.MinY) <= maxY,
    );
  }

  *walk(map: SlotMap): SlotWalk {
    for (const rows of this.byWidth.values()) yield* rows.walk(map);
  }

  private add(doc: number, shape: Shape): void {
    const { minX, maxX, minY, maxY } = boxOf(shape);
    const { boxes } = this;
    boxes.setDouble(doc, Row.MinX, minX);
    boxes.setDouble(doc, Row.MaxX, maxX);
    boxes.setDouble(doc, Row.MinY, minY);
    boxes.setDouble(doc, Row.MaxY, maxY);
    boxes.set(doc, Row.IsPresent, 1);
    this.rowsFor(doc).add(minX, doc);
  }

  private rowsFor(doc: number): NumberRows {
    const exact = this.boxes.getDouble(doc, Row.MaxX) - this.boxes.getDouble(doc, Row.MinX);
    const width = WIDTH_STEP ** Math.ceil(Math.log(exact) / Math.log(WIDTH_STEP));
    const rows = this.byWidth.get(width) ?? new NumberRows(this.account);
    this.byWidth.set(width, rows);
    return rows;
  }
}
