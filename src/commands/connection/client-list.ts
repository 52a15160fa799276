import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { type Client, Hold } from '../../engine/client';
import { subcommand } from '../../engine/command';
import type { Engine } from '../../engine/engine';
import { Monitors } from '../../engine/monitoring/monitors';
import { Tracking } from '../../engine/tracking/tracking';
import type { Args } from '../../resp/args';
import { ADMIN, OWN_STATE, VARYING } from '../shared/administration';
import { CLIENT_TYPE_SYNTAX, readClientType, secondsSince } from './client-types';

const BAD_ID = new ReplyError('ERR Invalid client ID');

function flagsOf(client: Client): string {
  const { engine, kind, holds } = client;
  const tracker = engine.service(Tracking).trackers.get(client.id);
  const letters = {
    O: engine.service(Monitors).clients.has(client),
    S: kind === 'replica',
    M: kind === 'primary',
    P: client.subscriptionCount > 0,
    x: client.transaction,
    b: holds & (Hold.Blocked | Hold.Postponed),
    t: tracker,
    R: tracker?.isRedirectBroken,
    B: tracker?.options.mode === 'bcast',
    d: engine.transactions.watches.get(client)?.isBroken,
    c: holds & Hold.Closing,
    e: !client.isEvictable,
    T: !client.touchesKeys,
  };
  return (
    Object.entries(letters).reduce((flags, [letter, isSet]) => (isSet ? flags + letter : flags), '') || 'N'
  );
}

/** Client libraries parse this line, and need each of Redis's fields in it. */
function describe(client: Client): string {
  const { engine, link, reply, transaction } = client;
  const { pubsub, dispatcher } = engine;
  const input = link?.inputBytes ?? 0;
  const unsent = link?.outputBytes ?? 0;
  const queued = transaction?.bytes ?? 0;
  const kept = client.wait?.request?.args.byteLength ?? 0;
  const replyBuffer = reply.block.byteLength;
  const fields = {
    id: client.id,
    addr: link?.address ?? '',
    laddr: link?.localAddress ?? '',
    // Node does not show a socket's descriptor.
    fd: -1,
    name: client.name,
    age: secondsSince(client, client.createdAt),
    idle: client === dispatcher.current ? 0 : secondsSince(client, client.lastActiveAt),
    flags: flagsOf(client),
    db: client.db.id,
    sub: pubsub.channels.countOf(client),
    psub: pubsub.patterns.countOf(client),
    ssub: pubsub.shardChannels.countOf(client),
    multi: transaction?.requests.length ?? -1,
    watch: engine.transactions.watches.get(client)?.keys.size ?? 0,
    qbuf: input,
    'qbuf-free': 0,
    'argv-mem': kept,
    'multi-mem': queued,
    rbs: replyBuffer,
    rbp: reply.length,
    obl: reply.length,
    oll: unsent > 0 ? 1 : 0,
    omem: unsent,
    'tot-mem': input + kept + queued + replyBuffer + unsent,
    events: unsent > 0 ? 'rw' : 'r',
    cmd: client.lastCommand?.name ?? 'NULL',
    user: client.userName,
    redir: engine.service(Tracking).trackers.get(client.id)?.options.redirect ?? -1,
    resp: reply.protocol,
    'lib-name': client.libraryName,
    'lib-ver': client.libraryVersion,
    'io-thread': 0,
  };
  const pairs = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
  return `${pairs.join(' ')}\n`;
}

function chooseClients({ clients }: Engine, args: Args): Client[] {
  if (args.count === 2) return [...clients.values()];
  if (args.count === 4 && args.is(2, 'TYPE')) return [...clients.values()].filter(readClientType(args, 3));
  if (args.count === 3 || !args.is(2, 'ID')) throw SYNTAX_ERROR;
  return args.range(3).flatMap((_, i) => clients.get(args.integer(3 + i, BAD_ID)) ?? []);
}

export const clientInfo = subcommand({
  syntax: 'CLIENT INFO',
  summary: 'Describes the connection.',
  flags: OWN_STATE,
  tips: [VARYING],
  run: (client) => client.reply.verbatim(describe(client)),
});

export const clientList = subcommand({
  syntax: `CLIENT LIST [${CLIENT_TYPE_SYNTAX}] [ID client-id [client-id ...]]`,
  summary: 'Describes the open connections, one a line.',
  flags: ADMIN,
  tips: [VARYING],
  run: ({ engine, reply }, args) => reply.verbatim(chooseClients(engine, args).map(describe).join('')),
});
