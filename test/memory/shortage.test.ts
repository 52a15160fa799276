import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { error } from '../support/cases';
import { shortageOf, startMayfly } from '../support/servers';
import { Wire } from '../support/wire';

const MIB = 2 ** 20;
const PACKAGE = JSON.stringify(join(import.meta.dirname, '../..'));
const SERVE = `require(${PACKAGE}).startServer().then(({ port }) => process.stdout.write(String(port)))`;

async function onSmallMachine(bytes) {
  const { engine, server, connect } = await startMayfly();
  shortageOf(server).measureSystem = () => bytes - engine.keyspace.storage.memory.reservedBytes;
  return connect();
}

async function inProcess(program, words) {
  const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => child.kill('SIGKILL'));
  const wire = await Wire.connect(Number(String(await once(child.stdout, 'data'))));
  onTestFinished(() => wire.close());
  return wire;
}

async function firstRefusal(wire, limit, batch, make) {
  for (let first = 0; first < limit; first += batch) {
    const replies = await wire.pipeline(Array.from({ length: batch }, (_, i) => make(first + i)));
    const refusal = replies.find((reply) => reply.error);
    if (refusal) return refusal;
  }
}

test('on a full machine, writes are refused until deletes make room', async () => {
  const wire = await onSmallMachine(8 * MIB);
  const refusal = await firstRefusal(wire, 200, 1, (i) => ['SETRANGE', i, 100_000, 'x']);
  expect(refusal).toEqual(error('OOM command not allowed when the machine or container'));
  expect(await wire.run('STRLEN 0')).toBe(100_001);
  expect(await wire.run('DEL 0 1 2 3 4 5')).toBe(6);
  expect(await wire.run('SET a 1')).toBe('OK');
});

test('a value too large for what is left is refused, and changes nothing', async () => {
  const wire = await onSmallMachine(8 * MIB);
  const large = Buffer.alloc(9 * MIB);
  await wire.run('HSET hash f v');
  for (const words of [
    ['SET', 'new', large],
    ['SET', 'hash', large],
    ['SETRANGE', 'new', 9 * MIB, 'x'],
    ['SETBIT', 'new', 8 * 9 * MIB, 1],
    ['BITFIELD', 'new', 'SET', 'u8', 0, 1, 'SET', 'u8', 8 * 9 * MIB, 1],
  ]) {
    expect(await wire.call(...words)).toEqual(error('OOM'));
  }
  expect(await wire.run('KEYS *')).toEqual(['hash']);
  expect(await wire.run('HGET hash f')).toBe('v');
  expect(await wire.run('SET a 1')).toBe('OK');
});

test.each([
  ['RPUSH', 'k', 'first'],
  ['SADD', 'k', 'first'],
  ['HSET', 'k', 'first', 'v', 'second'],
  ['ZADD', 'k', 1, 'first', 2],
  ['MSET', 'k', 'v', 'second'],
  ['XADD', 'k', '*', 'f'],
  ['EVAL', 'return redis.call("RPUSH", "k", "first", ARGV[1])', 0],
])('%s is refused whole when its last element would not fit', async (...words) => {
  const wire = await onSmallMachine(8 * MIB);
  expect(await wire.call(...words, Buffer.alloc(9 * MIB))).toEqual(error('OOM'));
  expect(await wire.run('DBSIZE')).toBe(0);
});

test('a large write that was let in finishes, though memory runs out meanwhile', async () => {
  const { engine, server, connect } = await startMayfly();
  const { memory } = engine.keyspace.storage;
  shortageOf(server).measureSystem = () => (memory.usedBytes < MIB ? 100 * MIB : 0);
  const wire = await connect();
  const large = Buffer.alloc(9 * MIB);
  expect(await wire.call('MSET', 'a', large, 'b', large)).toBe('OK');
  expect(await wire.run('SET c 1')).toEqual(error('OOM'));
});

test('stored data takes nothing of the heap', async () => {
  const wire = await inProcess(process.execPath, ['--max-old-space-size=32', '-e', SERVE]);
  const write = (i) => ['HSET', i, 'token', 't'.repeat(100 + (i % 200))];
  expect(await firstRefusal(wire, 200_000, 1000, write)).toBeUndefined();
  expect(await wire.run('DBSIZE')).toBe(200_000);
});

/** From now on large allocations fail, except where `succeeds` says so of their number. */
function failAllocations(minBytes, succeeds = () => false) {
  const allocate = Buffer.allocUnsafeSlow;
  let count = 0;
  const spy = vi.spyOn(Buffer, 'allocUnsafeSlow').mockImplementation((bytes) => {
    if (bytes < minBytes || succeeds(++count)) return allocate(bytes);
    throw new RangeError('Array buffer allocation failed');
  });
  onTestFinished(() => spy.mockRestore());
}

async function withSomeData() {
  const wire = await (await startMayfly()).connect();
  for (let i = 0; i < 10; i++) await wire.call('SETRANGE', i, MIB, 'x');
  return wire;
}

test('a failed allocation is an error, not the end', async () => {
  const wire = await withSomeData();
  failAllocations(32 * MIB);
  expect(await firstRefusal(wire, 600, 1, (i) => ['SETRANGE', i, MIB, 'x'])).toEqual(error('OOM'));
  expect(await wire.run('STRLEN 0')).toBe(MIB + 1);
});

test('input that there is no memory for costs only its own connection', async () => {
  const { connect } = await startMayfly();
  const [greedy, other] = [await connect(), await connect()];
  failAllocations(MIB);
  await expect(greedy.call('SET', 'k', Buffer.alloc(4 * MIB))).rejects.toThrow('closed');
  expect(await other.run('EXISTS k')).toBe(0);
});

test('a write in which an allocation fails is finished', async () => {
  const wire = await withSomeData();
  // The second is the one that the reserve makes room for.
  failAllocations(32 * MIB, (count) => count === 2);
  const elements = Array(7).fill(Buffer.alloc(100_000));
  let length = 0;
  let reply = 0;
  for (; !reply.error; reply = await wire.call('RPUSH', 'list', ...elements)) length = reply;
  expect(reply).toEqual(error('OOM command not allowed when the machine'));
  expect(await wire.run('LLEN list')).toBe(length);
});
