import { formatBytes } from '../../base/bytes/format-bytes';
import type { Fields } from '../modules/declaration';

/** A field of INFO, and its twin for people to read. */
export function sizeFields(name: string, bytes: number): Fields {
  return { [name]: bytes, [`${name}_human`]: formatBytes(bytes) };
}
