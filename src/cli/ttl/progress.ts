import type { WriteStream } from 'node:tty';

const COLUMNS = 30;

/** It draws only on a terminal, and leaves nothing behind. */
export class ProgressBar {
  private shown = -1;

  constructor(private readonly stream: WriteStream) {}

  show(share: number): void {
    const percent = Math.floor(100 * Math.min(share, 1));
    if (!this.stream.isTTY || percent === this.shown) return;
    this.shown = percent;
    const bar = '█'.repeat(Math.round((COLUMNS * percent) / 100)).padEnd(COLUMNS, '░');
    this.stream.write(`\r${bar} ${percent}%`);
  }

  clear(): void {
    if (this.shown < 0) return;
    this.stream.cursorTo(0);
    this.stream.clearLine(0);
  }
}
