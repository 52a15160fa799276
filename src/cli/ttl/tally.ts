export class Tally {
  keys = 0;
  bytes = 0;

  add(keys: number, bytes: number): void {
    this.keys += keys;
    this.bytes += bytes;
  }
}
