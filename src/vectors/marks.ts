const MAX_ROUND = 255;
const MIN_BYTES = 1024;

/** A set of nodes that is emptied in constant time: a node is in it if it bears the number of this round. */
export class Marks {
  private rounds = new Uint8Array(0);
  private round = 0;

  /** Empties it, for nodes below `size`. */
  reset(size: number): void {
    if (size > this.rounds.length) this.rounds = new Uint8Array(Math.max(MIN_BYTES, 2 * size));
    if (this.round++ < MAX_ROUND) return;
    this.rounds.fill(0);
    this.round = 1;
  }

  has(node: number): boolean {
    return this.rounds[node] === this.round;
  }

  add(node: number): void {
    this.rounds[node] = this.round;
  }

  delete(node: number): void {
    this.rounds[node] = 0;
  }
}
