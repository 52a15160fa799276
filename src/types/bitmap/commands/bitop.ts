import { command, Flag } from '../../../engine/command';
import type { Compressed } from '../compression';
import { compressesByDefault } from '../settings';
import { BITOP_KEYS, BITOP_PARAMETERS, runBitop } from './operating';

export const bitop = command({
  syntax: `BITOP ${BITOP_PARAMETERS}`,
  summary: 'Combines bitmaps bit by bit, and stores the result.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: BITOP_KEYS,
  run: (client, args, compressed: Compressed) =>
    runBitop(client, args, compressed, compressesByDefault(client.db)),
});
