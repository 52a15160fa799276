import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import { formatFixed } from '../../../base/numbers/printf';
import { encodeScore, MAX_LATITUDE, MAX_LONGITUDE, type Position } from '../../../types/geo/geohash';

const MAX_PLACE_BYTES = 128;
const PLACE = /^([^ ,]*)[ ,] *(.*)$/;

export function isOnMap({ longitude, latitude }: Position): boolean {
  return Math.abs(longitude) <= MAX_LONGITUDE && Math.abs(latitude) <= MAX_LATITUDE;
}

/** Of a GEO field's "longitude,latitude". */
export function geohashOf(text: Slice): number {
  if (text.length > MAX_PLACE_BYTES)
    throw new ReplyError(`Geo string cannot be longer than ${MAX_PLACE_BYTES} bytes`);
  const [, x = '', y = ''] = PLACE.exec(text.toString()) ?? [];
  const [longitude, latitude] = [parseDoubleText(x), parseDoubleText(y)];
  if (Number.isNaN(longitude) || Number.isNaN(latitude)) throw new ReplyError('Invalid geo string');
  if (isOnMap({ longitude, latitude })) return encodeScore({ longitude, latitude });
  throw new ReplyError(`Invalid geo coordinates: ${formatFixed(longitude)}, ${formatFixed(latitude)}`);
}
