import { type Client, Hold } from '../../engine/client';
import { Monitors } from '../monitoring/monitors';
import { Tracking } from '../tracking/tracking';

export function secondsSince({ db }: Client, timeMs: number): number {
  return Math.max(0, Math.floor((db.keyspace.now - timeMs) / 1000));
}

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
    U: client.link?.address.endsWith(':0') && client.link.address.includes('/'),
    e: !client.isEvictable,
    T: !client.touchesKeys,
  };
  return (
    Object.entries(letters).reduce((flags, [letter, isSet]) => (isSet ? flags + letter : flags), '') || 'N'
  );
}

/** Client libraries parse this line, and need each of Redis's fields in it. */
export function describeClient(client: Client): string {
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
  return pairs.join(' ');
}
