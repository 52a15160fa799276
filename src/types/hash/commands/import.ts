import { ReplyError } from '../../../base/errors';
import { Flag, subcommand } from '../../../engine/command';
import { propagateBlessing } from '../../../engine/shared/blessing';
import { Event } from '../../../store/events';
import { HashEvent } from '../events';
import type { Fieldsets } from '../fieldsets';
import { HASH } from '../type';

const FIRST_VALUE = 4;
const ON_ALL_SHARDS = ['request_policy:all_shards'];

const NO_SUCH_FIELDSET = new ReplyError('ERR no such fieldset');
const WRONG_VALUE_COUNT = new ReplyError('ERR value count does not match fieldset field count');

export const himportPrepare = subcommand({
  syntax: 'HIMPORT PREPARE fieldset-name field [field ...]',
  summary: "Names a list of fields, for this connection's HIMPORT SET.",
  flags: Flag.DenyOom,
  tips: ON_ALL_SHARDS,
  run(client, args, fieldsets: Fieldsets) {
    fieldsets.prepare(client, args.bytes(2), args.range(3));
    client.reply.ok();
  },
});

export const himportSet = subcommand({
  syntax: 'HIMPORT SET key fieldset-name value [value ...]',
  summary: "Creates or replaces a hash, from a fieldset's names and a value for each.",
  flags: Flag.Write | Flag.DenyOom,
  keys: 'OW update',
  run(client, args, fieldsets: Fieldsets) {
    const { db, reply, effects } = client;
    const key = args.key(2);
    const replaces = db.write(key, HASH) !== undefined;
    const fields = fieldsets.get(client, args.bytes(3))?.fields;
    if (!fields) throw NO_SUCH_FIELDSET;
    if (fields.length !== args.count - FIRST_VALUE) throw WRONG_VALUE_COUNT;

    db.replace(key, HASH, Event.Unnamed, (hash) => {
      for (const { name, position } of fields) hash.set(name, args.bytes(FIRST_VALUE + position));
    });
    db.changed(key, HashEvent.Hset, 0, db.wantsMembers ? fields.map(({ name }) => name) : undefined);
    reply.ok();
    if (!effects.active) return;
    // The fieldset is this connection's alone.
    if (replaces) effects.rewrite(db, effects.deletion('lazyfree-lazy-server-del'), key);
    effects.rewrite(
      db,
      'HSET',
      key,
      fields.flatMap(({ name, position }) => [name, args.bytes(FIRST_VALUE + position)]),
    );
    propagateBlessing(client, key);
  },
});

export const himportDiscard = subcommand({
  syntax: 'HIMPORT DISCARD fieldset-name',
  summary: "Forgets one of this connection's fieldsets.",
  tips: ON_ALL_SHARDS,
  run: (client, args, fieldsets: Fieldsets) => client.reply.flag(fieldsets.discard(client, args.bytes(2))),
});

export const himportDiscardAll = subcommand({
  syntax: 'HIMPORT DISCARDALL',
  summary: "Forgets all of this connection's fieldsets.",
  tips: ON_ALL_SHARDS,
  run: (client, _args, fieldsets: Fieldsets) => client.reply.integer(fieldsets.discardAll(client)),
});
