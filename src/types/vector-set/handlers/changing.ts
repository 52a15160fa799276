import type { Handler } from '../../../engine/command';
import { Event, type KeyEvent } from '../../../store/events';
import { Graph } from '../../../vectors/graph';
import { NO_NODE } from '../../../vectors/nodes';
import { VECTOR_SET } from '../type';
import type { Workshop } from '../workshop';

/** Redis has no notification for any change to a vector set, not even for its end. */
const EMPTIED: KeyEvent = { ...Event.Del, name: '' };

export const vrem: Handler<Workshop> = ({ db, reply }, args, workshop) => {
  const set = db.write(args.key(1), VECTOR_SET);
  const node = set?.find(args.bytes(2)) ?? NO_NODE;
  if (!set || node === NO_NODE) return reply.boolean(false);
  set.remove(node, new Graph(workshop.searcherFor(set), set.m));
  const { isSpent } = set;
  if (isSpent) db.displace(set.entry);
  db.changed(args.key(1), isSpent ? EMPTIED : Event.Unnamed);
  reply.boolean(true);
};

export const vsetattr: Handler = ({ db, reply }, args) => {
  const set = db.write(args.key(1), VECTOR_SET);
  const node = set?.find(args.bytes(2)) ?? NO_NODE;
  if (!set || node === NO_NODE) return reply.boolean(false);
  set.setAttributes(node, args.bytes(3));
  db.changed(set, Event.Unnamed);
  reply.boolean(true);
};
