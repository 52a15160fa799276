import type { Slice } from '../../base/bytes/slice';
import { murmur64 } from '../../base/murmur64';
import { trailingZeros } from '../../base/numbers/words';
import { INDEX_BITS, RANK_BITS, REGISTER_BITS, REGISTERS } from './format';

/** Redis's. */
const SEED = 0xadc83b19 | 0;

/** An element's register and rank, as one number for `registerOf` and `rankOf`. */
export function observe(element: Slice): number {
  const { high, low } = murmur64(element, 0, SEED);
  return ((low & (REGISTERS - 1)) << REGISTER_BITS) | (zerosAboveIndex(high, low) + 1);
}

function zerosAboveIndex(high: number, low: number): number {
  if (low >>> INDEX_BITS !== 0) return trailingZeros(low >>> INDEX_BITS);
  return high === 0 ? RANK_BITS : 32 - INDEX_BITS + trailingZeros(high);
}

export function registerOf(observation: number): number {
  return observation >>> REGISTER_BITS;
}

export function rankOf(observation: number): number {
  return observation & ((1 << REGISTER_BITS) - 1);
}
