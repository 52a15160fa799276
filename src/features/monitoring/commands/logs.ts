import { ReplyError } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { DATALESS, Flag, subcommand } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import { ALL_NODES, ON_ALL_NODES, VARYING } from '../../../engine/shared/administration';
import { type Structure, writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { CommandLog, LoggedCall } from '../command-log';
import type { Monitoring } from '../monitoring';

const FLAGS = Flag.Admin | DATALESS;
const LISTING = { flags: FLAGS, tips: [ALL_NODES, VARYING] };
const COUNTING = { flags: FLAGS, tips: [ALL_NODES, 'response_policy:agg_sum', VARYING] };
const CLEARING = { flags: FLAGS, tips: ON_ALL_NODES };
const KINDS = '<SLOW | LARGE-REQUEST | LARGE-REPLY>';
const DEFAULT_COUNT = 10;
const BAD_COUNT = new ReplyError('ERR count should be greater than or equal to -1');
const BAD_KIND = new ReplyError('ERR type should be one of the following: slow, large-request, large-reply');

function readCount(args: Args): number {
  const count = args.integerBetween(2, -1, INT64_MAX, BAD_COUNT);
  return count < 0 ? Infinity : count;
}

function readLog(args: Args, index: number, { slowWork, largeTraffic }: Monitoring): CommandLog {
  if (args.is(index, 'SLOW')) return slowWork.log;
  if (args.is(index, 'LARGE-REQUEST')) return largeTraffic.requests;
  if (args.is(index, 'LARGE-REPLY')) return largeTraffic.replies;
  throw BAD_KIND;
}

function describe({ id, timeSeconds, amount, words, address, clientName }: LoggedCall): Structure[] {
  return [id, timeSeconds, amount, words, address, clientName];
}

function clear(reply: ReplyWriter, log: CommandLog): void {
  log.trim(0);
  reply.ok();
}

export const slowlogGet = subcommand({
  syntax: 'SLOWLOG GET [count]',
  summary: 'Returns the latest slow commands: 10 of them, or all for -1.',
  ...LISTING,
  run({ reply }, args, { slowWork }: Monitoring) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    const calls = slowWork.log.latest(args.count === 3 ? readCount(args) : DEFAULT_COUNT);
    writeStructure(
      reply,
      calls.map((it) => [...describe(it), it.wordCount]),
    );
  },
});

export const slowlogLen = subcommand({
  syntax: 'SLOWLOG LEN',
  summary: 'Counts the slow commands that are kept.',
  ...COUNTING,
  run: ({ reply }, _args, { slowWork }: Monitoring) => reply.integer(slowWork.log.length),
});

export const slowlogReset = subcommand({
  syntax: 'SLOWLOG RESET',
  summary: 'Forgets the slow commands.',
  ...CLEARING,
  run: ({ reply }, _args, { slowWork }: Monitoring) => clear(reply, slowWork.log),
});

export const commandlogGet = subcommand({
  syntax: `COMMANDLOG GET count ${KINDS}`,
  summary: 'Returns the latest commands that were slow or large; all for -1. From Valkey.',
  ...LISTING,
  run({ reply }, args, state: Monitoring) {
    const count = readCount(args);
    writeStructure(reply, readLog(args, 3, state).latest(count).map(describe));
  },
});

export const commandlogLen = subcommand({
  syntax: `COMMANDLOG LEN ${KINDS}`,
  summary: 'Counts the commands that a log keeps. From Valkey.',
  ...COUNTING,
  run: ({ reply }, args, state: Monitoring) => reply.integer(readLog(args, 2, state).length),
});

export const commandlogReset = subcommand({
  syntax: `COMMANDLOG RESET ${KINDS}`,
  summary: 'Empties a log. From Valkey.',
  ...CLEARING,
  run: ({ reply }, args, state: Monitoring) => clear(reply, readLog(args, 2, state)),
});
