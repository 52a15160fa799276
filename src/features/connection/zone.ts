import { toByteString } from '../../base/bytes/byte-string';
import type { Fields } from '../../engine/modules/declaration';
import type { Host } from './host';

/** For HELLO and INFO, which are as Redis's while no zone is set. */
export function zoneOf({ config }: Host): Fields {
  const zone = config.get('availability-zone');
  return zone === '' ? {} : { availability_zone: toByteString(zone) };
}
