// MIGRATE's talk with the other server.

import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { addInt64, type Int64 } from '../../base/numbers/int64';
import type { Config } from '../../engine/settings/config';
import { replyErrorOf } from '../../engine/shared/failures';
import { dumpAsConfigured } from '../../engine/shared/payloads';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Request, RespClient } from '../../resp/client';
import type { Entry } from '../../store/entries/entry';
import type { Departure } from './departures';

/** The replies are OK or an error, so a peer that sends more than this for each is something else. */
const MAX_REPLY_BYTES = 64 * 1024;

const CANNOT_READ = new ReplyError('IOERR error or timeout reading to target instance');

export interface Migration {
  readonly host: string;
  readonly port: number;
  readonly databaseId: Int64;
  /** The longest silence. */
  readonly timeoutMs: number;
  readonly credentials: readonly Slice[];
  readonly copies: boolean;
  readonly replaces: boolean;
}

/** A request, and the key that has arrived if it succeeds. */
export interface Parcel {
  readonly request: Request;
  readonly departure?: Departure;
}

/** Makes the requests that give the target a key. */
export class Packer {
  constructor(
    private readonly config: Config,
    private readonly isInCluster: boolean,
  ) {}

  /** The nodes of a cluster share a time, so there a deadline arrives as it is, and not a little later. */
  pack(departure: Departure, entry: Entry, replaces: boolean): Parcel {
    const { db, key } = departure;
    const deadline = db.deadlineOf(entry);
    const isAbsolute = this.isInCluster && deadline !== NO_DEADLINE;
    const request = [
      this.isInCluster ? 'RESTORE-ASKING' : 'RESTORE',
      key.view(),
      isAbsolute ? deadline : ttlOf(deadline, db.keyspace.now),
      dumpAsConfigured(entry, this.config, departure.keepsTies),
      ...(replaces ? ['REPLACE'] : []),
      ...(isAbsolute ? ['ABSTTL'] : []),
    ];
    return { request, departure };
  }

  /** For a key that has changed or gone since the target got it. */
  repack(departure: Departure): Parcel[] {
    const entry = departure.db.peek(departure.key);
    if (entry) return [this.pack(departure, entry, true)];
    const deletion = { request: ['DEL', departure.key.view()], departure };
    return this.isInCluster ? [{ request: ['ASKING'] }, deletion] : [deletion];
  }
}

/** 0 for none. */
function ttlOf(deadline: Int64, now: number): Int64 {
  if (deadline === NO_DEADLINE) return 0;
  return deadline > now ? (addInt64(deadline, -now) as Int64) : 1;
}

/** Marks each key that the target has confirmed, even if it fails later. */
export async function transfer(
  target: RespClient,
  migration: Migration,
  parcels: readonly Parcel[],
): Promise<void> {
  const { credentials, databaseId } = migration;
  const login =
    credentials.length > 0 ? [{ request: ['AUTH', ...credentials.map((word) => word.view())] }] : [];
  // The keys wait for this to succeed, or they might land in the wrong database.
  await exchange(target, [...login, { request: ['SELECT', databaseId] }]);
  await exchange(target, parcels);
}

/** Sends the requests and reads all their replies. Rejects with the first error among them. */
async function exchange(target: RespClient, parcels: readonly Parcel[]): Promise<void> {
  let problem: string | undefined;
  target.send(parcels.map(({ request }) => request));
  for (const { request, departure } of parcels) {
    const reply = await target.readReply(MAX_REPLY_BYTES).catch(() => {
      target.close();
      throw CANNOT_READ;
    });
    const isDone =
      request[0] === 'DEL' ? typeof reply === 'string' : Buffer.isBuffer(reply) && `${reply}` === 'OK';
    if (!isDone) problem ??= reply instanceof Error ? reply.message : 'a reply other than OK';
    else if (departure) departure.hasArrived = true;
  }
  if (problem !== undefined) throw replyErrorOf(`ERR Target instance replied with error: ${problem}`);
}
