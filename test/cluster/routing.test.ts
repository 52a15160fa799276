import { describe, expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { hasRedis, until } from '../support/servers';
import {
  caughtUp,
  finishSlot,
  mayflyNode,
  migrateKeys,
  openSlot,
  redisNode,
  slotOf,
  startShards,
} from './resharding';

/** The first node has the slots of `b` and `f`, and the second that of `a`. */
const [A, B, F] = ['a', 'b', 'f'].map(slotOf);
const TRY_AGAIN = { error: 'TRYAGAIN Multiple keys request during rehashing of slot' };
const DOWN = { error: 'CLUSTERDOWN The cluster is down' };

const redirection = (word, slot, { port }) => ({ error: `${word} ${slot} 127.0.0.1:${port}` });
const calling = (words) => `EVAL "return redis.call(${words.replace(/\S+/g, "'$&',").slice(0, -1)})" 0`;

async function blocked(node, line) {
  const before = Number(await node.wire.info('blocked_clients'));
  const reply = (await node.connect()).run(line);
  await until(async () => Number(await node.wire.info('blocked_clients')) > before);
  return { reply };
}

async function checkSettledSlots([here, there, replica]) {
  await play(here.wire, [
    ['GET a', redirection('MOVED', A, there)],
    ['XREAD COUNT 1 STREAMS {a}1 {a}2 0 0', redirection('MOVED', A, there)],
    ['EVAL "return 1" 1 a', redirection('MOVED', A, there)],
    ['OBJECT ENCODING a', redirection('MOVED', A, there)],
    ['SPUBLISH a hello', redirection('MOVED', A, there)],
    ['ZUNIONSTORE b 2 {b}1 f', error('CROSSSLOT')],
    ['SORT b STORE f', error('CROSSSLOT')],
    [calling('GET a'), error('non local key')],
    ['ASKING'],
    ['GET a', redirection('MOVED', A, there)],
    ['MULTI'],
    ['GET a', redirection('MOVED', A, there)],
    ['EXEC', error('EXECABORT')],
    ['SET b 1', 'OK'],
  ]);
  await caughtUp(here, replica);
  await play(await replica.connect(), [
    ['GET b', redirection('MOVED', B, here)],
    ['READONLY'],
    ['GET b', '1'],
    [calling('GET b'), '1'],
    ['GET a', redirection('MOVED', A, there)],
    ['SET b 2', redirection('MOVED', B, here)],
    ['RESET'],
    ['GET b', redirection('MOVED', B, here)],
  ]);
}

async function checkMovingSlot([here, there]) {
  await here.wire.run('MSET {b}gone 1 {b}stays 2');
  const [queued, waiting] = [await here.connect(), await blocked(here, 'BLPOP {b}list 0')];
  await play(queued, [['MULTI'], ['GET {b}gone', 'QUEUED']]);
  await openSlot(here, there, B);
  expect(await migrateKeys(here, there, ['{b}gone', '{b}missing'])).toBe('OK');
  expect(await queued.run('EXEC')).toEqual(redirection('ASK', B, there));
  await play(here.wire, [
    ['GET {b}stays', '2'],
    ['GET {b}gone', redirection('ASK', B, there)],
    ['SET {b}new v', redirection('ASK', B, there)],
    ['MGET {b}gone {b}stays', TRY_AGAIN],
    [calling('MGET {b}gone {b}stays'), error('undeclared keys were accessed during rehashing')],
    ['SPUBLISH b hello', 0],
  ]);
  await play(there.wire, [
    ['GET {b}gone', redirection('MOVED', B, here)],
    ['ASKING'],
    ['MGET {b}gone {b}stays', TRY_AGAIN],
    ['ASKING'],
    ['MGET {b}new {b}new', [null, null]],
    ['GET {b}gone', redirection('MOVED', B, here)],
    ['ASKING'],
    ['MULTI'],
    ['GET {b}gone', 'QUEUED'],
    ['EXEC', ['1']],
    ['GET {b}gone', redirection('MOVED', B, here)],
    [`CLUSTER COUNTKEYSINSLOT ${B}`, 1],
  ]);
  await finishSlot(here, there, B);
  expect(await waiting.reply).toEqual(redirection('MOVED', B, there));
  expect(await there.wire.run('MGET {b}gone {b}stays')).toEqual(['1', '2']);
}

async function checkLostSlot([here, there, replica]) {
  const slot = slotOf('c');
  await play(here.wire, [['MSET {c}1 v {c}2 v'], ['SET f v']]);
  await play(there.wire, [
    [`CLUSTER SETSLOT ${slot} IMPORTING ${here.id}`],
    [`CLUSTER SETSLOT ${slot} NODE ${there.id}`],
  ]);
  for (const { wire } of [here, replica]) await until(async () => String(await wire.run('KEYS *')) === 'f');
  await until(async () => (await here.wire.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', there.id)) === 'OK');
  expect(await here.wire.call('CLUSTER', 'COUNTKEYSINSLOT', slot)).toBe(0);
}

async function checkOutage([here]) {
  const waiting = await blocked(here, 'BLPOP {f}list 0');
  await here.wire.run('CLUSTER DELSLOTS 0');
  expect(await waiting.reply).toEqual(DOWN);
  await play(here.wire, [
    ['GET f', DOWN],
    ['GET {06S}', { error: 'CLUSTERDOWN Hash slot not served' }],
    ['CONFIG SET cluster-allow-reads-when-down yes cluster-allow-pubsubshard-when-down no'],
    ['GET f', 'v'],
    ['SET f w', error('only accepts read commands')],
    [calling('SET f w'), error('down and readonly')],
    ['SPUBLISH f hello', DOWN],
    [`CLUSTER DELSLOTS ${F}`],
    ['KEYS *', []],
    ['SCAN 0 COUNT 100000', ['0', []]],
    ['RANDOMKEY', null],
    [`CLUSTER GETKEYSINSLOT ${F} 1`, []],
  ]);
}

describe.each([
  ['Mayfly', mayflyNode, true],
  ['Redis', redisNode, hasRedis],
])('on %s', (_, start, isThere) => {
  // One cluster for all, since a Redis waits two seconds before it serves.
  test.skipIf(!isThere)(
    'requests are routed while slots stay, move, are taken and are unassigned',
    async () => {
      const [[here, replica], [there]] = await startShards([[start, start], [start]]);
      for (const check of [checkSettledSlots, checkMovingSlot, checkLostSlot, checkOutage])
        await check([here, there, replica]);
    },
  );
});
