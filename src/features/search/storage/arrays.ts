// Arrays of zeros for a query's work. Small ones come from Node's pool, since a buffer of its own costs an array more
// than all that is then done with it.

export function newInts(length: number): Int32Array {
  const { buffer, byteOffset } = Buffer.allocUnsafe(length * Int32Array.BYTES_PER_ELEMENT);
  return new Int32Array(buffer, byteOffset, length).fill(0);
}

export function newDoubles(length: number): Float64Array {
  const { buffer, byteOffset } = Buffer.allocUnsafe(length * Float64Array.BYTES_PER_ELEMENT);
  return new Float64Array(buffer, byteOffset, length).fill(0);
}
