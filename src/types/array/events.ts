import { keyEvent } from '../../store/events';

export const ArrayEvent = {
  Set: keyEvent('arset', 'a'),
  SetMany: keyEvent('armset', 'a'),
  Delete: keyEvent('ardel', 'a'),
  DeleteRange: keyEvent('ardelrange', 'a'),
  Insert: keyEvent('arinsert', 'a'),
  Ring: keyEvent('arring', 'a'),
  Seek: keyEvent('arseek', 'a'),
} as const;
