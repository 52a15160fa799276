import { type Client, Hold } from '../../engine/client';
import type { Fields } from '../../engine/modules/declaration';
import { secondsSince } from '../../engine/shared/client-types';
import type { Args } from '../../resp/args';
import type { ClientListOffer } from '../offers/client-list';
import type { Host } from './host';

/** Client libraries parse the line, and need each of Redis's fields in this order. Any other comes after them. */
const FIELD_ORDER = `id addr laddr fd name age idle flags db sub psub ssub multi watch qbuf qbuf-free argv-mem
  multi-mem rbs rbp obl oll omem tot-mem events cmd user redir resp lib-name lib-ver io-thread
  tot-net-in tot-net-out tot-cmds`.split(/\s+/);
const FLAG_ORDER = [...'OSMPxbtRBdcUreT'];

function inOrder<Value>(
  order: readonly string[],
  values: Readonly<Record<string, Value>>,
): [string, Value][] {
  const names = new Set([...order.filter((name) => name in values), ...Object.keys(values)]);
  return Array.from(names, (name) => [name, values[name]]);
}

/** Describes clients, by what the engine knows of them and what modules add. */
export class ClientList implements ClientListOffer {
  constructor(private readonly engine: Host) {}

  describe(client: Client, running?: Args): string {
    const fields = { ...this.ownFields(client, running), ...this.engine.modules.clientFields(client) };
    return inOrder(FIELD_ORDER, fields)
      .map(([name, value]) => `${name}=${value}`)
      .join(' ');
  }

  idleSecondsOf(client: Client): number {
    return client === this.engine.dispatcher.current ? 0 : secondsSince(client, client.lastActiveAt);
  }

  flagsOf(client: Client): string {
    const { kind, holds, link } = client;
    const flags = {
      S: kind === 'replica',
      M: kind === 'primary',
      b: holds & (Hold.Blocked | Hold.Postponed),
      c: holds & Hold.Closing,
      U: link?.address.endsWith(':0') && link.address.includes('/'),
      r: client.readsFromReplicas,
      e: !client.isEvictable,
      T: !client.touchesKeys,
      ...this.engine.modules.clientFlags(client),
    };
    return (
      inOrder(FLAG_ORDER, flags).reduce(
        (letters, [letter, isSet]) => (isSet ? letters + letter : letters),
        '',
      ) || 'N'
    );
  }

  private ownFields(client: Client, running: Args | undefined): Fields {
    const { link, reply } = client;
    // A request runs from the read buffer that all clients share, unless it had to wait in the client's own.
    const input = Math.max(link?.inputBytes ?? 0, running?.frameBytes ?? 0);
    const unsent = link?.outputBytes ?? 0;
    const queued = client.transaction?.bytes ?? 0;
    const kept = (running ?? client.wait?.request?.args)?.byteLength ?? 0;
    const replyBuffer = reply.block.byteLength;
    return {
      id: client.id,
      addr: link?.address ?? '',
      laddr: link?.localAddress ?? '',
      // Node does not show a socket's descriptor.
      fd: -1,
      name: client.name,
      age: secondsSince(client, client.createdAt),
      idle: this.idleSecondsOf(client),
      flags: this.flagsOf(client),
      db: client.db.id,
      qbuf: input,
      'qbuf-free': 0,
      'argv-mem': kept,
      'multi-mem': queued,
      rbs: replyBuffer,
      rbp: reply.length,
      obl: reply.length,
      oll: unsent > 0 ? 1 : 0,
      omem: unsent,
      'tot-mem': input + kept + queued + replyBuffer + unsent + client.heapBytes,
      events: unsent > 0 ? 'rw' : 'r',
      cmd: client.lastCommand?.name ?? 'NULL',
      user: client.userName,
      resp: reply.protocol,
      'lib-name': client.libraryName,
      'lib-ver': client.libraryVersion,
      'io-thread': 0,
      'tot-net-in': client.receivedBytes,
      'tot-net-out': client.sentBytes,
      'tot-cmds': client.commandCount,
      ...(client.followsRedirects && { capa: 'r' }),
    };
  }
}
