// Numbers as text, with the digits that C's `printf` gives.

/** `toFixed` changes to an exponent from here on. */
const MAX_FIXED = 1e21;
const MAX_JS_PRECISION = 100;

/** JavaScript rounds an exact half up, and C to the even digit. `exact` has all the digits, and ends in 5. */
function roundHalfToEven(exact: string, roundedUp: string): string {
  const truncated = exact.replace(/\.?5(?=$|e)/, '');
  return /[02468]$/.test(truncated.split('e')[0]) ? truncated : roundedUp;
}

/** `%f`, of a finite number that is not negative. */
export function fixed(magnitude: number, decimals: number): string {
  if (magnitude >= MAX_FIXED) return BigInt(magnitude) + (decimals > 0 ? `.${'0'.repeat(decimals)}` : '');
  const text = magnitude.toFixed(decimals);
  const isHalfway = (magnitude * 2 ** (decimals + 1)) % 2 === 1;
  return isHalfway ? roundHalfToEven(magnitude.toFixed(decimals + 1), text) : text;
}

/** `%e`, likewise. */
export function exponential(magnitude: number, decimals: number): string {
  let text = magnitude.toExponential(decimals);
  const longer = magnitude.toExponential(decimals + 1);
  if (longer.includes('5e') && magnitude.toExponential(MAX_JS_PRECISION).replace(/0*e/, 'e') === longer) {
    text = roundHalfToEven(longer, text);
  }
  return text.replace(/(?<=e.)\d$/, '0$&');
}

/** `%g`, likewise. */
export function general(magnitude: number, precision: number, keepsZeros = false): string {
  const scientific = exponential(magnitude, precision - 1);
  const exponent = Number(scientific.slice(scientific.indexOf('e') + 1));
  const text =
    exponent < -4 || exponent >= precision ? scientific : fixed(magnitude, precision - 1 - exponent);
  return keepsZeros || !text.includes('.') ? text : text.replace(/\.?0*(?=e)|(?<!e.*)\.?0+$/, '');
}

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
