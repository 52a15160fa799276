// The commands that replicas and their primaries send each other.

import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { echo } from '../../../engine/commands/registry';
import { ADMIN } from '../../../engine/shared/administration';
import type { Args } from '../../../resp/args';
import { VERSION_PATTERN } from '../foreign/release';
import type { Introduction } from '../introduction';
import type { Position } from '../replicas';
import type { Replication } from '../replication';
import { HOST_PATTERN } from '../settings';

const SYNCING = Flag.Admin | Flag.NoScript | Flag.NoAsyncLoading | Flag.NoMulti;

const FAILING_OVER = new ReplyError("NOMASTERLINK Can't SYNC while failing over");
const NO_LINK = new ReplyError("NOMASTERLINK Can't SYNC while not connected with my master");
const PENDING_OUTPUT = new ReplyError('ERR SYNC and PSYNC are invalid with pending output');
const NO_CONNECTION = new ReplyError('ERR SYNC and PSYNC need a connection of their own');
const ALREADY_PRIMARY = new ReplyError("ERR PSYNC FAILOVER can't be sent to a master.");
const OTHER_HISTORY = new ReplyError('ERR PSYNC FAILOVER replid must match my replid.');
const BAD_HOST = new ReplyError('ERR REPLCONF ip-address provided by replica instance is not a host name');

function attach(replication: Replication, client: Client, position: Position | undefined): void {
  if (client.kind === 'replica') return;
  if (client.kind !== 'normal' || !client.link) throw NO_CONNECTION;
  if (replication.failover.isUnderWay) throw FAILING_OVER;
  if (replication.upstream && !replication.upstream.stream) throw NO_LINK;
  if (client.reply.length > 0) throw PENDING_OUTPUT;
  replication.addReplica(client, position);
}

export const sync = command({
  syntax: 'SYNC',
  summary: 'Turns the connection into a snapshot, followed by the stream of writes.',
  flags: SYNCING,
  run: (client, _args, replication: Replication) => attach(replication, client, undefined),
});

export const psync = command({
  syntax: 'PSYNC replicationid offset [FAILOVER]',
  summary: 'Turns the connection into the stream of writes from an offset, after a snapshot if need be.',
  flags: SYNCING,
  run(client, args, replication: Replication) {
    const position = { id: args.text(1).toLowerCase(), offset: args.integer(2) - 1 };
    if (args.is(3, 'FAILOVER')) {
      if (!replication.isReplica) throw ALREADY_PRIMARY;
      if (position.id !== replication.history.id) throw OTHER_HISTORY;
      replication.promote();
    }
    attach(replication, client, position);
  },
});

function readFilter(introduction: Introduction, args: Args, index: number): void {
  const kinds = args.text(index).toLowerCase().split(' ').filter(Boolean);
  if (kinds.some((kind) => kind !== 'functions')) {
    throw new ReplyError(`ERR Unsupported rdb-filter-only option: ${echo(args.bytes(index))}`);
  }
  introduction.wantsKeys = false;
  introduction.wantsFunctions = kinds.length > 0;
}

function readCapability(introduction: Introduction, args: Args, index: number): void {
  introduction.takesEndMark ||= args.is(index, 'EOF');
  introduction.takesNewId ||= args.is(index, 'PSYNC2');
  introduction.isMayfly ||= args.is(index, 'MAYFLY');
  if (args.is(index, 'RDB-CHANNEL-REPL') && introduction.leastRedisVersion < '8.0')
    introduction.leastRedisVersion = '8.0';
}

function readFact(introduction: Introduction, args: Args, index: number): void {
  const value = index + 1;
  if (args.is(index, 'LISTENING-PORT')) introduction.port = args.integer(value);
  else if (args.is(index, 'RDB-ONLY')) introduction.wantsStream = args.integerBetween(value, 0, 1) === 0;
  else if (args.is(index, 'RDB-FILTER-ONLY')) readFilter(introduction, args, value);
  else if (args.is(index, 'IP-ADDRESS')) {
    if (!HOST_PATTERN.test(args.text(value))) throw BAD_HOST;
    introduction.host = args.text(value);
  } else if (args.is(index, 'CAPA')) {
    readCapability(introduction, args, value);
  } else if (args.is(index, 'RDB-NO-COMPRESS')) {
    introduction.wantsCompression = args.integerBetween(value, 0, 1) === 0;
    introduction.leastRedisVersion = '8.6';
  } else if (args.is(index, 'VERSION')) {
    if (!VERSION_PATTERN.test(args.text(value)))
      throw new ReplyError(`ERR Unrecognized version format: ${echo(args.bytes(value))}`);
    introduction.valkeyVersion = args.text(value);
  } else {
    throw new ReplyError(`ERR Unrecognized REPLCONF option: ${echo(args.bytes(index))}`);
  }
}

export const replconf = command({
  syntax: 'REPLCONF [option value [option value ...]]',
  summary: 'Describes a replica to its primary, or reports its progress.',
  flags: ADMIN | Flag.AllowBusy,
  run(client, args, replication: Replication) {
    const { replicas, upstream } = replication;
    if (args.count % 2 === 0) throw SYNTAX_ERROR;
    // Neither of these two is answered.
    if (args.is(1, 'GETACK')) return upstream?.stream?.reporter.send();
    if (args.is(1, 'ACK')) {
      return replicas.acknowledge(client, args.integer(2), args.is(3, 'FACK') ? args.integer(4) : -1);
    }
    for (let i = 1; i < args.count; i += 2) readFact(replicas.introductionOf(client), args, i);
    client.reply.ok();
  },
});
