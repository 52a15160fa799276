// `server.call`. Each call has a connection of its own, as `redis-cli COMMAND` does, so one that blocks holds up no
// other.

import type { Client } from '../engine/client';
import type { Peer } from '../features/offers/network';
import { type Reply, RespClient } from '../resp/client';
import type { Server } from '../server';
import type { Argument, ReplyOf } from './api';
import { createPipe } from './pipe';

const CALLER: Peer = { address: 'server.call:0', localAddress: 'in-process:0', isLocal: true };
/** Commands that do nothing but change their connection. */
const NEEDS_CONNECTION =
  /^(auth|hello|multi|watch|monitor|[ps]?subscribe|p?sync|client (reply|tracking|setname))( |$)/i;
/** Rounds of the event loop in which what a client in this process has just been told to send arrives. */
const HEAD_START_POLLS = 3;

/** Whether it is the app's, and so subject to faults and `command` events. */
export function isApp(client: Client): boolean {
  return client.kind === 'normal' && !isCaller(client);
}

export function isCaller(client: Client): boolean {
  return client.link?.address === CALLER.address;
}

export class Caller {
  private database = 0;

  constructor(private readonly server: Server) {}

  async call<Text>(words: readonly Argument[], decode: (bytes: Buffer) => Text): Promise<ReplyOf<Text>> {
    const request = words.map(toBytes);
    const name = request.slice(0, 2).map((word) => word.toString('latin1', 0, 16));
    const stateful = NEEDS_CONNECTION.exec(name.join(' '));
    if (request.length === 0) throw new TypeError('Expected a command');
    if (stateful) throw new Error(`${stateful[1].toUpperCase()} needs a connection that lasts: use a client`);

    const { engine, network } = this.server;
    const { clientEnd, serverEnd } = createPipe();
    const remote = new RespClient(clientEnd, 'The server');
    const client = network.accept(serverEnd, CALLER);
    client.authenticated = true;
    client.db = engine.keyspace.database(this.database);
    try {
      for (let i = 0; i < HEAD_START_POLLS; i++) await network.nextPoll();
      remote.send([request]);
      const reply = toValue(await remote.readReply(), decode);
      if (reply instanceof Error) throw reply;
      if (/^select$/i.test(name[0])) this.database = client.db.id;
      return reply;
    } finally {
      client.link?.destroy();
      remote.close();
    }
  }
}

function toBytes(word: Argument): Buffer {
  if (ArrayBuffer.isView(word)) return Buffer.from(word);
  if (['string', 'number', 'bigint'].includes(typeof word)) return Buffer.from(String(word));
  throw new TypeError(`Expected a string, a number or bytes, not ${word === null ? word : typeof word}`);
}

function toValue<Text>(reply: Reply, decode: (bytes: Buffer) => Text): ReplyOf<Text> {
  if (reply === null) return reply;
  if (reply instanceof Error) return new Error(reply.message);
  if (Array.isArray(reply)) return reply.map((item) => toValue(item, decode));
  if (typeof reply !== 'string') return decode(reply);
  return Number.isSafeInteger(Number(reply)) ? Number(reply) : BigInt(reply);
}
