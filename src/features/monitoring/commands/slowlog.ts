import { ReplyError } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { DATALESS, Flag, subcommand } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import { ALL_NODES, ON_ALL_NODES, VARYING } from '../../../engine/shared/administration';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Monitoring } from '../monitoring';

const FLAGS = Flag.Admin | DATALESS;
const DEFAULT_COUNT = 10;
const BAD_COUNT = new ReplyError('ERR count should be greater than or equal to -1');

export const slowlogGet = subcommand({
  syntax: 'SLOWLOG GET [count]',
  summary: 'Returns the latest slow commands: 10 of them, or all for -1.',
  flags: FLAGS,
  tips: [ALL_NODES, VARYING],
  run({ reply }, args, { slowWork }: Monitoring) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    const count = args.count === 3 ? args.integerBetween(2, -1, INT64_MAX, BAD_COUNT) : DEFAULT_COUNT;
    const calls = slowWork.log.latest(count < 0 ? Infinity : count);
    writeStructure(
      reply,
      calls.map((it) => [it.id, it.timeSeconds, it.micros, it.words, it.address, it.clientName]),
    );
  },
});

export const slowlogLen = subcommand({
  syntax: 'SLOWLOG LEN',
  summary: 'Counts the slow commands that are kept.',
  flags: FLAGS,
  tips: [ALL_NODES, 'response_policy:agg_sum', VARYING],
  run: ({ reply }, _args, { slowWork }: Monitoring) => reply.integer(slowWork.log.length),
});

export const slowlogReset = subcommand({
  syntax: 'SLOWLOG RESET',
  summary: 'Forgets the slow commands.',
  flags: FLAGS,
  tips: ON_ALL_NODES,
  run({ reply }, _args, { slowWork }: Monitoring) {
    slowWork.log.trim(0);
    reply.ok();
  },
});
