import { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { command, type Declared, Flag } from '../../../engine/command';
import { PX, PXAT, toDeadline } from '../../../engine/shared/deadlines';
import { dumpAsConfigured } from '../../../engine/shared/payloads';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import { MAX_FREQUENCY } from '../../../store/access-tracker';
import type { Entry } from '../../../store/entries/entry';
import { Event } from '../../../store/events';
import { dumpValue, restoreValue, versionOf } from '../../../store/rdb/payload';
import { Format } from '../../../store/rdb/versions';
import type { Context } from '../host';

const BUSY_KEY = new ReplyError('BUSYKEY Target key name already exists.');
const BAD_TTL = new ReplyError('ERR Invalid TTL value, must be >= 0');
const BAD_IDLE_TIME = new ReplyError('ERR Invalid IDLETIME value, must be >= 0');
const BAD_FREQUENCY = new ReplyError('ERR Invalid FREQ value, must be >= 0 and <= 255');

export const dump = command({
  syntax: 'DUMP key',
  summary: "Returns a key's value in the form that RESTORE takes.",
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args, { engine }: Context) {
    const entry = db.readAny(args.key(1));
    reply.bulkOrNil(entry && Slice.of(dumpAsConfigured(entry, engine.config)));
  },
});

interface RestoreOptions {
  replaces?: boolean;
  isAbsolute?: boolean;
  idleSeconds?: number;
  frequency?: number;
}

function readOptions(args: Args): RestoreOptions {
  const options: RestoreOptions = {};
  for (let i = 4; i < args.count; i++) {
    if (args.is(i, 'REPLACE')) options.replaces = true;
    else if (args.is(i, 'ABSTTL')) options.isAbsolute = true;
    else if (args.is(i, 'IDLETIME') && options.frequency === undefined) {
      options.idleSeconds = args.integer(++i);
      if (options.idleSeconds < 0) throw BAD_IDLE_TIME;
    } else if (args.is(i, 'FREQ') && options.idleSeconds === undefined) {
      options.frequency = args.integer(++i);
      if (options.frequency < 0 || options.frequency > MAX_FREQUENCY) throw BAD_FREQUENCY;
    } else throw SYNTAX_ERROR;
  }
  return options;
}

function readDeadline(args: Args, isAbsolute: boolean, now: number): Int64 {
  const ttl = args.int64(2);
  if (ttl < 0) throw BAD_TTL;
  return ttl === 0 ? NO_DEADLINE : toDeadline(ttl, isAbsolute ? PXAT : PX, now, args);
}

function restoreKey({ db, effects }: Client, args: Args): void {
  const { access, expiry, now, stats } = db.keyspace;
  const key = args.key(1);
  const { replaces, isAbsolute, idleSeconds, frequency } = readOptions(args);
  const old = db.writeAny(key);
  if (old && !replaces) throw BUSY_KEY;
  const deadline = readDeadline(args, isAbsolute ?? false, now);
  const built = restoreValue(args.bytes(3), db, key);

  if (expiry.hasPassed(deadline)) {
    expiry.lapseKey(db, built, deadline);
    stats.expiredKeys++;
    if (!old) return;
    db.remove(old);
    return effects.rewrite(db, effects.deletion('lazyfree-lazy-server-del'), key);
  }
  if (idleSeconds !== undefined) access.setIdleSeconds(built, idleSeconds);
  if (frequency !== undefined) access.setFrequency(built, frequency);
  const [oldType, newType] = [old?.typeCode, built.typeCode];
  if (old) db.displace(old, built);
  db.adopt(built, key);
  if (deadline !== NO_DEADLINE) db.setDeadline(db.table.find(key) as Entry, deadline);
  db.changed(key, Event.Restore);
  if (oldType !== undefined) db.overwritten(key, oldType, newType);
  if (!effects.active) return;
  // A payload has the version of the server that made it, which an older replica refuses whatever it holds.
  const payload = args.bytes(3);
  const oldest =
    versionOf(payload) > Format.Common ? Slice.of(dumpValue(db.table.find(key) as Entry, true)) : payload;
  const isTimed = deadline !== NO_DEADLINE;
  effects.rewrite(
    db,
    args.bytes(0),
    key,
    isTimed ? deadline : 0,
    oldest,
    args.range(4),
    isTimed && !isAbsolute ? ['ABSTTL'] : [],
  );
}

function restoring(name: string, summary: string, flags = 0): Declared {
  return command({
    syntax: `${name} key ttl serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]`,
    summary,
    flags: Flag.Write | Flag.DenyOom | flags,
    categories: ['keyspace', 'dangerous'],
    keys: 'OW update',
    run(client, args) {
      restoreKey(client, args);
      client.reply.ok();
    },
  });
}

export const restore = restoring('RESTORE', 'Creates a key from what DUMP returned.');

export const restoreAsking = restoring(
  'RESTORE-ASKING',
  "RESTORE, as a cluster node's MIGRATE sends it.",
  Flag.Asking,
);
