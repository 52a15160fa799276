// What a replica says and reads before the stream starts.

import { Block } from '../../base/bytes/block';
import { type Channel, Refusal } from '../../resp/channel';
import type { NetworkOffer } from '../offers/network';
import type { History } from './history';
import type { Host } from './host';
import type { PagedBytes } from './paged-bytes';
import { ID_LENGTH } from './protocol';

/** Valkey writes its snapshot in the format of the version that a replica names. */
const VALKEY_VERSION = '9.2.0';

export type Agreement =
  | { readonly isFull: true; readonly id: string; readonly offset: number }
  | { readonly isFull: false; readonly id: string };

function tolerateRefusal(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}

export async function introduce(
  channel: Channel,
  config: Host['config'],
  network: NetworkOffer,
): Promise<void> {
  const [user, password] = [config.get('masteruser'), config.get('masterauth')];
  if (password) await channel.ask('AUTH', ...(user ? [user] : []), password);
  await channel.ask('PING');
  const ownPort = network.portFor(config.get('tls-replication'));
  const host = config.get('replica-announce-ip');
  const facts = [
    ['listening-port', config.get('replica-announce-port') || ownPort],
    ...(host ? [['ip-address', host]] : []),
    ['capa', 'eof', 'capa', 'psync2', 'capa', 'mayfly'],
    ['version', VALKEY_VERSION],
  ];
  for (const words of facts) await channel.ask('REPLCONF', ...words).catch(tolerateRefusal);
}

/** With `handsOver`, the other server is told to become the primary first. */
export async function negotiate(channel: Channel, history: History, handsOver: boolean): Promise<Agreement> {
  const position = history.backlog ? [history.id, history.offset + 1] : ['?', -1];
  const answer = await channel.ask('PSYNC', ...position, ...(handsOver ? ['FAILOVER'] : []));
  const full = /^FULLRESYNC (\w{40}) (\d{1,16})$/.exec(answer);
  if (full) return { isFull: true, id: full[1], offset: Number(full[2]) };
  const partial = /^CONTINUE(?: (\w{40}))?$/.exec(answer);
  if (partial && history.backlog) return { isFull: false, id: partial[1] ?? history.id };
  throw new Error('the answer to PSYNC makes no sense');
}

/** A snapshot that is being received. */
export interface Arrival {
  readonly bytes: PagedBytes;
  /** -1 unless the primary has said. */
  totalBytes: number;
}

/** Receives a whole snapshot, and returns its size. */
export async function receiveSnapshot(channel: Channel, arrival: Arrival): Promise<number> {
  const { bytes } = arrival;
  const [, length, mark] = /^\$(?:(\d{1,16})|EOF:(.{40}))$/.exec(await channel.readLine()) ?? [];
  if (!length && !mark) throw new Error('the primary sent no snapshot');
  const limit = mark ? Infinity : Number(length);
  if (!mark) arrival.totalBytes = limit;
  const tail = (): string =>
    Buffer.concat(bytes.views(Math.max(0, bytes.end - ID_LENGTH), bytes.end)).toString('latin1');
  while (mark ? tail() !== mark : bytes.end < limit) {
    const chunk = await channel.read(limit - bytes.end);
    bytes.append(new Block(chunk), 0, chunk.length);
  }
  return bytes.end - (mark ? ID_LENGTH : 0);
}
