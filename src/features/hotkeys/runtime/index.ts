import { ReplyError } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Host, Offers } from '../host';
import { readPlan } from './plan';
import { Session } from './session';

const ALREADY_STARTED = new ReplyError('ERR hotkey tracking session already in progress');
const STILL_RUNNING = new ReplyError('ERR hotkey tracking session in progress, stop tracking first');

export interface HotKeys extends Offers {
  readonly engine: Host;
  /** The latest, which may have ended. */
  session?: Session;
}

export function create(engine: Host, offers: Offers): HotKeys {
  return { engine, ...offers };
}

export function stop({ session }: HotKeys): void {
  session?.end();
}

export const handlers: Record<'start' | 'get' | 'stop' | 'reset', Handler<HotKeys>> = {
  start({ reply }, args, state) {
    if (state.session?.isActive) throw ALREADY_STARTED;
    state.session = new Session(state.engine, state.cluster, readPlan(args, state.cluster));
    reply.ok();
  },
  get: ({ reply }, _args, { session }) => writeStructure(reply, session ? [session.report()] : null),
  stop({ reply }, _args, { session }) {
    if (!session?.isActive) return reply.nil();
    session.end();
    reply.ok();
  },
  reset({ reply }, _args, state) {
    if (state.session?.isActive) throw STILL_RUNNING;
    state.session = undefined;
    reply.ok();
  },
};
