// Ways to put a bounded load on a server.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import type { RunningServer } from './servers';

export type Words = readonly (string | number)[];

const FILL_BATCH = 500;
const PROBE_WARM_UP_MS = 400;
/** Start `longestWaitDuring` this long before a deadline that it is to watch. */
export const PROBE_LEAD_MS = 1000;
const END_OF_BATCH = '+PONG\r\n';

/** A number as redis-benchmark writes `__rand_int__`: `key:${padded(7)}` is one of its 16-byte keys. */
export function padded(number: number): string {
  return String(number).padStart(12, '0');
}

function encode(words: Words): string {
  let frame = `*${words.length}\r\n`;
  for (const word of words) frame += `$${String(word).length}\r\n${word}\r\n`;
  return frame;
}

/** A batch ends in a PING, so that its end shows without decoding the replies. */
export function encodeBatch(commands: readonly Words[]): Buffer {
  return Buffer.from(commands.map(encode).join('') + encode(['PING']), 'latin1');
}

export function* batches(count: number, size: number, make: (index: number) => Words): Generator<Buffer> {
  for (let first = 0; first < count; first += size) {
    yield encodeBatch(Array.from({ length: Math.min(size, count - first) }, (_, i) => make(first + i)));
  }
}

/** Sends the batches over some connections, each waiting for one batch's replies before it sends the next. */
export async function replay(
  server: RunningServer,
  work: Iterable<Buffer>,
  connections: number,
): Promise<void> {
  const queue = work[Symbol.iterator]();
  const drive = async (): Promise<void> => {
    const socket = connect({ port: server.port, host: '127.0.0.1', noDelay: true });
    const sendNext = (): void => {
      const next = queue.next();
      if (next.done) socket.destroy();
      else socket.write(next.value);
    };
    let tail = '';
    socket.on('connect', sendNext).on('data', (chunk: Buffer) => {
      tail = (tail + chunk.toString('latin1', Math.max(0, chunk.length - END_OF_BATCH.length))).slice(
        -END_OF_BATCH.length,
      );
      if (tail !== END_OF_BATCH) return;
      tail = '';
      sendNext();
    });
    await once(socket, 'close');
  };
  await Promise.all(Array.from({ length: connections }, drive));
}

/** Runs `count` commands in order, to load data. Fails if any gets an error. */
export async function fill(
  server: RunningServer,
  count: number,
  make: (index: number) => Words,
): Promise<void> {
  await withoutErrors(server, () => replay(server, batches(count, FILL_BATCH, make), 1));
}

export async function withoutErrors(server: RunningServer, work: () => Promise<unknown>): Promise<void> {
  const before = await server.info('total_error_replies', 'stats');
  await work();
  if ((await server.info('total_error_replies', 'stats')) === before) return;
  throw new Error(`${server.name} replied with errors:\n${await server.call('INFO', 'errorstats')}`);
}

/** Returns what it prints. */
export async function redisBenchmark(server: RunningServer, options: Words): Promise<string> {
  const words = ['-h', '127.0.0.1', '-p', server.port, ...options].map(String);
  return (await promisify(execFile)('redis-benchmark', words, { maxBuffer: 2 ** 26 })).stdout;
}

/** Sends PING after PING until the work is done, and returns the longest wait for a reply, in ms. */
export async function longestWaitDuring(
  server: RunningServer,
  work: () => Promise<unknown>,
): Promise<number> {
  const wire = await server.connect();
  // Unmeasured, so that compiling this loop is not taken for the server's doing.
  for (const stopAt = performance.now() + PROBE_WARM_UP_MS; performance.now() < stopAt; )
    await wire.call('PING');
  let longest = 0;
  let isDone = false;
  const probing = (async (): Promise<void> => {
    while (!isDone) {
      const sentAt = performance.now();
      await wire.call('PING');
      longest = Math.max(longest, performance.now() - sentAt);
    }
  })();
  await work().finally(() => {
    isDone = true;
  });
  await probing;
  wire.close();
  return longest;
}
