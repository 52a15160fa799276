import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { ManualClock } from '../../base/time/manual-clock';
import { DATALESS, Flag, subcommand } from '../../engine/command';
import type { Args } from '../../resp/args';
import { MAX_TIME_MS, type TimeTravel } from './time-travel';

const NOT_MANUAL = new ReplyError('ERR MAYFLY CLOCK needs a server that was started with --clock manual');
const BAD_TIME = new ReplyError(`ERR milliseconds must be an integer from 0 to ${MAX_TIME_MS}`);
const MAY_NOT_WAIT = new ReplyError('ERR the clock can only be moved by an ordinary client');

export const mayflyClock = subcommand({
  syntax: 'MAYFLY CLOCK <NOW | NEXT | ADVANCE milliseconds | SET unix-time-milliseconds>',
  summary: 'Reads or moves a manual clock, and returns its time once all that came due has expired.',
  flags: Flag.Admin | Flag.NoScript | Flag.NoMulti | DATALESS,
  run(client, args, travel: TimeTravel) {
    const { reply } = client;
    const { engine } = travel;
    if (!(engine.clock instanceof ManualClock)) throw NOT_MANUAL;
    if (args.count === 3 && args.is(2, 'NOW')) return reply.integer(engine.clock.now());
    if (!client.mayBlock) throw MAY_NOT_WAIT;
    // Time stands still inside a command, so the clock moves after this one while its client waits.
    const move = startMove(travel, args).catch((error: Error) => {
      throw new ReplyError(`ERR ${error.message}`);
    });
    engine.blocking.parkUntil(client, move, (now) => reply.integer(now));
  },
});

function startMove(travel: TimeTravel, args: Args): Promise<number> {
  if (args.count === 3 && args.is(2, 'NEXT')) return travel.next();
  if (args.count !== 4) throw SYNTAX_ERROR;
  if (args.is(2, 'ADVANCE')) return travel.advance(args.integerBetween(3, 0, MAX_TIME_MS, BAD_TIME));
  if (args.is(2, 'SET')) return travel.set(args.integerBetween(3, 0, MAX_TIME_MS, BAD_TIME));
  throw SYNTAX_ERROR;
}
