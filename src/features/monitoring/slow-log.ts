export interface SlowCall {
  readonly id: number;
  readonly timeSeconds: number;
  readonly micros: number;
  readonly words: readonly string[];
  readonly address: string;
  readonly clientName: string;
}

/** The latest slow commands. */
export class SlowLog {
  /** By id. Those from `oldestId` up to `nextId` are all here. */
  private readonly calls = new Map<number, SlowCall>();
  private oldestId = 0;
  private nextId = 0;

  get length(): number {
    return this.calls.size;
  }

  add(call: Omit<SlowCall, 'id'>, maxLength: number): void {
    const id = this.nextId++;
    this.calls.set(id, { id, ...call });
    this.trim(maxLength);
  }

  /** The newest first. */
  latest(count: number): SlowCall[] {
    const length = Math.min(count, this.length);
    return Array.from({ length }, (_, age) => this.calls.get(this.nextId - 1 - age) as SlowCall);
  }

  trim(maxLength: number): void {
    while (this.calls.size > maxLength) this.calls.delete(this.oldestId++);
  }
}
