import { once } from 'node:events';
import { connect, type NetConnectOpts } from 'node:net';
import { BadReply, type Reply, RespClient } from '../../resp/client';

/** A failure that ends the client, with a message for its user. */
export class ClientError extends Error {}

export async function connectTo(address: NetConnectOpts, label: string): Promise<RespClient> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ClientError(
      `Could not connect to ${label}: ${code === 'ECONNREFUSED' ? 'Connection refused' : code}`,
    );
  }
  return new RespClient(socket, 'the server');
}

/** Undefined once the connection has closed. */
export function replyOrEnd(remote: RespClient): Promise<Reply | undefined> {
  return remote.readReply().catch((error: unknown) => {
    if (!(error instanceof BadReply)) return undefined;
    throw new ClientError('Error: the reply is not RESP2, which is all that this client reads');
  });
}
