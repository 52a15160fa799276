import type { Actor } from './actors';

const NUMBERS = 3;
const DATABASE = 0;
const TIME = 1;
const STAMP = 2;

/** Where, when and by whom something was removed. */
export interface Occasion {
  readonly db: number;
  readonly time: number;
  /** An expiry's deadline. In the clients' ring, how many removals the server's had had by then. */
  readonly stamp: number;
  readonly actor: Actor | undefined;
}

/** A table of them that takes no object for each. */
export class Occasions {
  private numbers = new Float64Array(0);
  private readonly actors: (Actor | undefined)[] = [];

  grow(capacity: number): void {
    const { numbers } = this;
    this.numbers = new Float64Array(capacity * NUMBERS);
    this.numbers.set(numbers);
  }

  set(index: number, db: number, time: number, stamp: number, actor: Actor | undefined): void {
    const { numbers } = this;
    numbers[index * NUMBERS + DATABASE] = db;
    numbers[index * NUMBERS + TIME] = time;
    numbers[index * NUMBERS + STAMP] = stamp;
    this.actors[index] = actor;
  }

  databaseAt(index: number): number {
    return this.numbers[index * NUMBERS + DATABASE];
  }

  stampAt(index: number): number {
    return this.numbers[index * NUMBERS + STAMP];
  }

  read(index: number): Occasion {
    const time = this.numbers[index * NUMBERS + TIME];
    return { db: this.databaseAt(index), time, stamp: this.stampAt(index), actor: this.actors[index] };
  }
}
