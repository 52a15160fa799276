/** A place in a text that is being read. */
export class Cursor {
  protected at = 0;

  constructor(protected readonly text: string) {}

  protected get isAtEnd(): boolean {
    return this.at === this.text.length;
  }

  /** Steps over a word if it is next. */
  protected skip(word: string): boolean {
    const isNext = this.text.startsWith(word, this.at);
    if (isNext) this.at += word.length;
    return isNext;
  }

  /** Steps over what a sticky expression matches here, if it does, and returns that. */
  protected take(token: RegExp): string | undefined {
    const start = this.at;
    token.lastIndex = start;
    if (!token.test(this.text)) return undefined;
    this.at = token.lastIndex;
    return this.text.slice(start, this.at);
  }
}
