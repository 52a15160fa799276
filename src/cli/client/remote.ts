import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import { formatAddress } from '../../platform/network/peer';
import { BadReply, type Reply, RespClient } from '../../resp/client';
import { ClientError, type Reach } from './options';

const DEFAULT_HOST = '127.0.0.1';
const DEFAULT_PORT = 6379;

export function labelOf({ socket, host = DEFAULT_HOST, port = DEFAULT_PORT }: Reach): string {
  return socket ?? formatAddress(host, port);
}

export async function connectTo(options: Reach): Promise<RespClient> {
  try {
    const socket = await open(options);
    await once(socket, options.tls ? 'secureConnect' : 'connect');
    return new RespClient(socket, 'the server');
  } catch (error) {
    const { code, message, syscall, path } = error as NodeJS.ErrnoException;
    if (syscall === 'open') throw new ClientError(`Could not read ${path}: ${code}`);
    const reason =
      code === 'ECONNREFUSED' ? 'Connection refused' : syscall || !message ? code : message.trim();
    throw new ClientError(`Could not connect to ${labelOf(options)}: ${reason}`);
  }
}

async function open(options: Reach): Promise<Socket> {
  const { socket, host = DEFAULT_HOST, port = DEFAULT_PORT, sni, insecure } = options;
  const address = socket ? { path: socket } : { host, port };
  if (!options.tls) return connect(address);
  const [ca, cert, key] = [options.cacert, options.cert, options.key].map(
    (path) => path && readFileSync(path),
  );
  const servername = sni ?? (isIP(host) ? undefined : host);
  return (await import('node:tls')).connect({
    ...address,
    ca,
    cert,
    key,
    servername,
    rejectUnauthorized: !insecure,
  });
}

/** Undefined once the connection has closed. */
export function replyOrEnd(remote: RespClient): Promise<Reply | undefined> {
  return remote.readReply().catch((error: unknown) => {
    if (!(error instanceof BadReply)) return undefined;
    throw new ClientError('Error: the reply is not RESP2, which is all that this client reads');
  });
}
