import { keyEvent } from '../../store/events';

export const BitmapEvent = {
  Setbit: keyEvent('setbit', '$'),
  CompressedSetbit: keyEvent('setbit', 'b'),
  CompressedSet: keyEvent('set', 'b'),
} as const;
