import { command, type Declared, Flag } from '../../../engine/command';
import { abandon } from '../../../engine/shared/abandon';
import { End } from '../list';
import { LIST } from '../type';
import { createList, PUSH_EVENTS } from './ends';

function pusher(name: string, summary: string, end: End, creates: boolean): Declared {
  return command({
    syntax: `${name} key element [element ...]`,
    summary,
    flags: Flag.Write | Flag.DenyOom | Flag.Fast,
    keys: 'RW insert',
    run({ db, reply }, args) {
      const key = args.key(1);
      const list = db.write(key, LIST) ?? (creates ? createList(db, key, args.bytes(2).length) : undefined);
      if (!list) return reply.integer(0);
      try {
        for (let i = 2; i < args.count; i++) list.push(end, args.bytes(i));
      } catch (error) {
        throw abandon(db, list, error);
      }
      reply.integer(list.size);
      db.changed(key, PUSH_EVENTS[end], args.count - 2);
    },
  });
}

export const lpush = pusher('LPUSH', 'Adds elements at the head of a list.', End.Head, true);
export const rpush = pusher('RPUSH', 'Adds elements at the tail of a list.', End.Tail, true);
export const lpushx = pusher('LPUSHX', 'Adds elements at the head of a list, if it exists.', End.Head, false);
export const rpushx = pusher('RPUSHX', 'Adds elements at the tail of a list, if it exists.', End.Tail, false);
