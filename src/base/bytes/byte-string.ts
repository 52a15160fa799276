/** Unicode text as its UTF-8 bytes, one character for each. */
export function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}
