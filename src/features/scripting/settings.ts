import { bytes, integer } from '../../engine/settings/setting';

export const settings = {
  'busy-reply-threshold': integer({
    summary: 'Milliseconds that a script runs before other clients get BUSY and may kill it; 0 for never.',
    default: 5000,
    aliases: ['lua-time-limit'],
  }),
  'script-memory-limit': bytes({
    summary: 'How much memory one run of a script may hold, besides the data that it stores.',
    default: 1024 ** 3,
    min: 1024 ** 2,
  }),
};
