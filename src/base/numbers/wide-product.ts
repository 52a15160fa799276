/** The upper 32 bits of the product of two unsigned 32-bit integers, whose lower 32 `Math.imul` gives. */
export function upperProduct(a: number, b: number): number {
  const bottom = a & 0xffff;
  const top = a >>> 16;
  const first = (Math.imul(top, b & 0xffff) + (Math.imul(bottom, b & 0xffff) >>> 16)) | 0;
  const second = (Math.imul(bottom, b >>> 16) + (first & 0xffff)) | 0;
  return (Math.imul(top, b >>> 16) + (first >>> 16) + (second >>> 16)) | 0;
}
