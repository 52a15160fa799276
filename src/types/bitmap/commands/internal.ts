// How a log or a primary says that a bitmap is to be compressed, whatever the setting is where that is replayed.

import { command, Flag } from '../../../engine/command';
import { unknownCommand } from '../../../engine/commands/registry';
import { COMPRESSED_CODE, type Compressed } from '../compression';
import { BITOP_KEYS, BITOP_PARAMETERS, runBitop } from './operating';

const FLAGS = Flag.Write | Flag.DenyOom | Flag.NoScript | Flag.Internal;

export const bitconvert = command({
  syntax: 'BITCONVERT key',
  summary: 'Turns a string, or a missing key, into a compressed bitmap. Only for the log and replicas.',
  flags: FLAGS,
  keys: 'RW access update',
  run({ db, reply, isReplaying }, args, compressed: Compressed) {
    if (!isReplaying) throw unknownCommand(args);
    const entry = db.writeAny(args.key(1));
    if (entry?.typeCode !== COMPRESSED_CODE) compressed.get().convert(db, args.key(1), entry);
    reply.ok();
  },
});

export const bitroarop = command({
  syntax: `BITROAROP ${BITOP_PARAMETERS}`,
  summary: 'Is BITOP with a compressed result. Only for the log and replicas.',
  flags: FLAGS,
  keys: BITOP_KEYS,
  run(client, args, compressed: Compressed) {
    if (!client.isReplaying) throw unknownCommand(args);
    runBitop(client, args, compressed, true);
  },
});
