import { keyEvent } from '../../store/events';

export const BitmapEvent = {
  Setbit: keyEvent('setbit', '$'),
} as const;
