import { keyEvent } from '../../store/events';

export const StringEvent = {
  Set: keyEvent('set', '$'),
  Setrange: keyEvent('setrange', '$'),
  Incrby: keyEvent('incrby', '$'),
  Incrbyfloat: keyEvent('incrbyfloat', '$'),
  Append: keyEvent('append', '$'),
} as const;
