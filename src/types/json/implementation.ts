import { ReplyError } from '../../base/errors';
import type { Handler } from '../../engine/command';
import { keyEvent } from '../../store/events';
import { compilePath, DOCUMENT, select, serialize, serializeList } from './reading';

export const types = [DOCUMENT];
export const create = (): object => ({});

export const handlers: Record<'set' | 'get' | 'del', Handler> = {
  set({ db, reply }, args) {
    if (!['$', '.'].includes(args.text(2))) throw new ReplyError('ERR only the root can be set');
    try {
      JSON.parse(args.text(3));
    } catch {
      throw new ReplyError('ERR invalid JSON');
    }
    db.writeOrCreate(args.key(1), DOCUMENT).store(args.bytes(3));
    db.changed(args.key(1), keyEvent('json.set', 'd'));
    reply.ok();
  },
  get({ db, reply }, args) {
    const document = db.read(args.key(1), DOCUMENT);
    if (!document) return reply.nil();
    if (args.count === 2) return reply.text(serialize(document.root));
    reply.text(serializeList(select(document.root, compilePath(args.text(2)))));
  },
  del({ db, reply }, args) {
    reply.flag(db.write(args.key(1), DOCUMENT) !== undefined && db.delete(args.key(1)));
  },
};
