import type { Meter } from '../meter';
import { identityOf, type Row } from '../row';
import type { Accumulator } from './reducer';

/** These give an error of about 3%. */
const REGISTER_BITS = 10;
const REGISTERS = 1 << REGISTER_BITS;
const BIAS = 0.7213 / (1 + 1.079 / REGISTERS);
/** Up to here, counting the empty registers is more exact. */
const SMALL_RANGE = 2.5 * REGISTERS;
/** So many hashes take as much room as the registers. */
const MAX_EXACT = 128;

/** FNV-1a, with MurmurHash3's last step to spread the bits. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** COUNT_DISTINCTISH: a list of hashes while they are few, and then a HyperLogLog. */
export class Estimate implements Accumulator {
  private readonly hashes: number[] = [];
  private ranks: Uint8Array | undefined = undefined;

  constructor(
    private readonly slot: number,
    private readonly meter: Meter,
  ) {}

  add(row: Row): void {
    const { hashes, meter } = this;
    const identity = identityOf(row.values[this.slot] ?? null);
    if (identity === null) return;
    const text = String(identity);
    const hash = hashOf(text);
    meter.spend(text.length);
    if (this.ranks) return register(this.ranks, hash);
    if (hashes.includes(hash)) return;
    meter.hold(REGISTERS / MAX_EXACT);
    if (hashes.push(hash) <= MAX_EXACT) return;
    this.ranks = new Uint8Array(REGISTERS);
    for (const it of hashes.splice(0)) register(this.ranks, it);
  }

  result(): number {
    const { ranks } = this;
    if (!ranks) return this.hashes.length;
    const raw = (BIAS * REGISTERS ** 2) / ranks.reduce((sum, rank) => sum + 2 ** -rank, 0);
    const empty = ranks.filter((rank) => rank === 0).length;
    return Math.round(raw <= SMALL_RANGE && empty > 0 ? REGISTERS * Math.log(REGISTERS / empty) : raw);
  }
}

function register(ranks: Uint8Array, hash: number): void {
  const at = hash & (REGISTERS - 1);
  ranks[at] = Math.max(ranks[at], Math.clz32(hash | (REGISTERS - 1)) + 1);
}
