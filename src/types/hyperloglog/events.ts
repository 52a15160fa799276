import { keyEvent } from '../../store/events';

export const HyperLogLogEvent = {
  Pfadd: keyEvent('pfadd', '$'),
} as const;
