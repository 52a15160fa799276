import type { Block } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { COLON, COMMA, isClosing, isOpening, QUOTE } from './characters';
import { endOfString } from './scanning';
import { type Sink, TextBuffer, write } from './strings';

export interface Style {
  readonly indent: Slice;
  readonly newline: Slice;
  /** After a colon. */
  readonly space: Slice;
}

/** Lays out canonical text on its way to another sink. No piece may end inside a string. */
export class Indenter implements Sink {
  private depth = 0;
  /** An empty array or object gets no line break, so the one after an opening waits for what follows. */
  private hasJustOpened = false;
  /** A newline, and the most indents that have been needed. */
  private readonly lineBreak = new TextBuffer();

  constructor(
    private readonly sink: Sink,
    private readonly style: Style,
  ) {
    write(this.lineBreak, style.newline);
  }

  raw(block: Block, start: number, length: number): void {
    const { sink } = this;
    const end = start + length;
    let writtenTo = start;
    for (let at = start; at < end; ) {
      const byte = block.getUint8(at);
      const closes = isClosing(byte);
      if (closes) this.depth--;
      if (closes !== this.hasJustOpened) {
        sink.raw(block, writtenTo, at - writtenTo);
        writtenTo = at;
        this.breakLine();
      }
      this.hasJustOpened = isOpening(byte);
      if (this.hasJustOpened) this.depth++;
      at = byte === QUOTE ? endOfString(block, at, end) : at + 1;
      if (byte !== COMMA && byte !== COLON) continue;
      sink.raw(block, writtenTo, at - writtenTo);
      writtenTo = at;
      if (byte === COMMA) this.breakLine();
      else write(sink, this.style.space);
    }
    sink.raw(block, writtenTo, end - writtenTo);
  }

  private breakLine(): void {
    const { lineBreak, style } = this;
    const length = style.newline.length + this.depth * style.indent.length;
    while (lineBreak.length < length) write(lineBreak, style.indent);
    this.sink.raw(lineBreak.block, lineBreak.start, length);
  }
}
