import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { startRedis, startValkey, until } from '../support/servers';

const PROMPT = { 'repl-diskless-sync-delay': 0 };

/** These send a snapshot without waiting for more replicas to ask. */
export const startPromptRedis = (settings = {}) => startRedis({ ...PROMPT, ...settings });
export const startPromptValkey = (settings = {}) => startValkey({ ...PROMPT, ...settings });

/** A started server, with a connection as `wire`. */
export async function node(start, ...options) {
  const server = await start(...options);
  return { ...server, wire: await server.connect() };
}

export const untilInfo = ({ wire }, field, value) =>
  until(async () => (await wire.info(field)) === String(value));

export async function follow(replica, primary) {
  await replica.wire.call('REPLICAOF', '127.0.0.1', primary.port);
  await untilInfo(replica, 'master_link_status', 'up');
}

/** Waits until all stand at the same point of the same history, and returns that. */
export function inStep(...nodes) {
  return until(async () => {
    const texts = await Promise.all(nodes.map(({ wire }) => wire.call('INFO', 'replication')));
    const points = texts.map((text) => text.match(/^master_repl(id|_offset):.*$/gm).join());
    return new Set(points).size === 1 && points[0];
  });
}

/** Listens on loopback until the test ends. */
export async function listen(onSocket) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    onSocket(socket);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    cut();
  });
  return { port: server.address().port, cut };
}

/**
 * A way to a server that breaks once `budget` more bytes have come from it, and stays broken while that is 0.
 * Once it `isStalled`, it stays open and passes on nothing more.
 */
export async function fragileLink({ port }, nextBudget = () => Infinity) {
  const link = { budget: nextBudget(), breaks: 0 };
  const listener = await listen((near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    near.on('close', () => far.destroy()).pipe(far);
    far.on('error', () => {}).on('close', () => near.end());
    far.on('data', (chunk) => {
      if (link.isStalled) return;
      near.write(chunk.subarray(0, Math.min(chunk.length, link.budget)));
      link.budget -= chunk.length;
      if (link.budget > 0) return;
      link.budget = nextBudget();
      link.breaks++;
      far.destroy();
    });
  });
  return Object.assign(link, listener);
}
