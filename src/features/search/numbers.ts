import { fixed, general } from '../../lua/numbers';

function signed(value: number, format: (magnitude: number) => string): string {
  if (Number.isNaN(value)) return 'nan';
  return (value < 0 ? '-' : '') + (Number.isFinite(value) ? format(Math.abs(value)) : 'inf');
}

/** C's `%g`. */
export function formatGeneral(value: number, digits = 6): string {
  return signed(value, (magnitude) => general(magnitude, digits));
}

/** C's `%f`. */
export function formatFixed(value: number, decimals = 6): string {
  return signed(value, (magnitude) => fixed(magnitude, decimals));
}
