import type { Storage } from '../../../store/entries/storage';
import { Access, Places } from '../shared/places';
import type { Sheet } from '../shared/sheet';
import type { BitVisitor } from './positions';

const byteOf = (position: number): number => Math.floor(position / 8);
const maskOf = (position: number): number => 1 << (position & 7);

/** Stops at the first bit that is clear, which for a missing item is usually the first or the second. */
export class BitReader implements BitVisitor {
  constructor(
    private readonly sheet: Sheet,
    readonly count: number,
  ) {}

  visit(_index: number, position: number): boolean {
    return (this.sheet.byteAt(byteOf(position)) & maskOf(position)) !== 0;
  }
}

/** Gathers all of an item's bits, to be tested and set together. */
export class BitWriter implements BitVisitor {
  private readonly places: Places;

  constructor(
    storage: Storage,
    sheet: Sheet,
    readonly count: number,
  ) {
    this.places = new Places(storage, sheet, Access.Write, count);
  }

  visit(index: number, position: number): boolean {
    this.places.aim(index, byteOf(position), maskOf(position));
    return true;
  }

  /** It does not stop at the first that is clear, since a branch would make each read wait for the last. */
  areAllSet(): boolean {
    const { places } = this;
    let clear = 0;
    for (let i = 0; i < this.count; i++) clear |= places.mask(i) & ~places.block(i).getUint8(places.start(i));
    return clear === 0;
  }

  setAll(): void {
    const { places } = this;
    for (let i = 0; i < this.count; i++) {
      const block = places.block(i);
      const start = places.start(i);
      block.setUint8(start, block.getUint8(start) | places.mask(i));
    }
  }
}
