// Makes tables from lists of fields. A table that is filled key by key is rehashed each time that it doubles,
// and where its keys end up depends on every step. But the same keys in the same order always end up in the
// same places, so the outcome is remembered for the lists that keep coming.

import { type Budget, LuaTable } from '../table';
import type { Value } from '../values';

const SLOT_MASK = 63;
const MAX_KEYS = 32;
const MAX_KEY_BYTES = 64;
/** Only one miss in this many is remembered, so lists that never repeat cost little more. */
const MISSES_PER_LAYOUT = 17;

/** The slow way, from a range of any keys and their values in turn. */
export function tableOfFields(fields: readonly Value[], from: number, to: number, budget: Budget): LuaTable {
  const table = new LuaTable();
  for (let at = from; at < to; at += 2) table.set(fields[at], fields[at + 1], budget);
  return table;
}

class Layout {
  private readonly keys: string[];
  private readonly positions: number[];
  private readonly template = new LuaTable();

  constructor(keys: readonly string[]) {
    // Copied, as a part of a string keeps all of it alive.
    this.keys = keys.map((key) => Buffer.from(key, 'latin1').toString('latin1'));
    for (const key of this.keys) this.template.set(key, true);
    this.positions = this.keys.map((key) => this.template.positionOf(key) as number);
  }

  fits(fields: readonly Value[], from: number, to: number): boolean {
    const { keys } = this;
    if (to - from !== keys.length * 2) return false;
    for (let i = 0; i < keys.length; i++) if (fields[from + i * 2] !== keys[i]) return false;
    return true;
  }

  fill(fields: readonly Value[], from: number): LuaTable {
    const { positions } = this;
    const table = this.template.copyNodes();
    for (let i = 0; i < positions.length; i++) table.replaceAt(positions[i], fields[from + i * 2 + 1]);
    return table;
  }
}

export class Records {
  private readonly layouts = new Array<Layout | undefined>(SLOT_MASK + 1).fill(undefined);
  private misses = 0;

  constructor(private readonly budget: Budget) {}

  /** From a range of string keys and their values in turn. It is not empty, and no value is nil. */
  make(fields: readonly Value[], from: number, to: number): LuaTable {
    const firstKey = fields[from] as string;
    const lastKey = fields[to - 2] as string;
    const slot = ((to - from) * 11 + firstKey.length * 5 + lastKey.length) & SLOT_MASK;
    const layout = this.layouts[slot];
    if (layout?.fits(fields, from, to)) return layout.fill(fields, from);
    this.misses = (this.misses + 1) % MISSES_PER_LAYOUT;
    if (this.misses === 0 && to - from <= MAX_KEYS * 2) this.remember(slot, fields.slice(from, to));
    return tableOfFields(fields, from, to, this.budget);
  }

  private remember(slot: number, fields: readonly Value[]): void {
    const keys = fields.filter((_, i) => i % 2 === 0) as string[];
    if (keys.every((key) => key.length <= MAX_KEY_BYTES)) this.layouts[slot] = new Layout(keys);
  }
}
