import { describe, expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { hasRedis, until } from '../support/servers';
import { encode } from '../support/wire';
import { fieldsOf, mayflyNode, redisNode, slotOf, startShards } from './resharding';

const [A, B] = ['a', 'b'].map(slotOf);
const bytesOf = (...lines) => lines.reduce((sum, line) => sum + encode(line.split(' ')).length, 0);

describe.each([
  ['Mayfly', mayflyNode, true],
  ['Redis', redisNode, hasRedis],
])('on %s', (_, start, isThere) => {
  test.skipIf(!isThere)('keys, memory, time and traffic are charged to their slots', async () => {
    const [[{ wire, connect }]] = await startShards([[start]], { 'cluster-slot-stats-enabled': 'yes' });
    const statsOf = async (slot) =>
      fieldsOf((await wire.call('CLUSTER', 'SLOT-STATS', 'SLOTSRANGE', slot, slot))[0][1]);
    const order = async (words) =>
      (await wire.run(`CLUSTER SLOT-STATS ORDERBY ${words}`)).map(([slot]) => slot);

    const popped = (await connect()).run('BLPOP a 0');
    await until(async () => (await wire.info('blocked_clients')) === '1');
    expect(Object.values(await statsOf(A))).toEqual([0, 0, 0, 0, 0]);
    await wire.run('RPUSH a x y');
    await popped;
    expect(await statsOf(A)).toMatchObject({
      'key-count': 1,
      'network-bytes-in': bytesOf('BLPOP a 0', 'RPUSH a x y'),
      'network-bytes-out': bytesOf('a x') + ':2\r\n'.length,
    });

    const transaction = ['MULTI', 'SET {b}1 v', 'SET {b}2 v', 'EXEC'];
    await wire.pipeline(transaction.map((line) => line.split(' ')));
    expect(await statsOf(B)).toMatchObject({ 'key-count': 2, 'network-bytes-in': bytesOf(...transaction) });
    expect(await order('key-count LIMIT 3')).toEqual([B, A, 0]);
    expect(await order('KEY-COUNT ASC LIMIT 2')).toEqual([0, 1]);

    const { 'memory-bytes': before } = await statsOf(A);
    await wire.call('RPUSH', 'a', 'x'.repeat(100_000));
    expect((await statsOf(A))['memory-bytes']).toBeGreaterThan(before + 99_000);
    expect(await order('memory-bytes LIMIT 2')).toEqual([A, B]);

    await wire.run('CONFIG RESETSTAT');
    await wire.call('EVAL', '#!lua\nfor i = 1, 1e5 do end', 1, 'b');
    await wire.call('EVAL', "for i = 1, 1e5 do end redis.call('TYPE', 'b')", 1, 'a');
    expect([(await statsOf(A))['cpu-usec'], await order('cpu-usec LIMIT 1')]).toEqual([0, [B]]);

    await play(wire, [
      ['CLUSTER SLOT-STATS SLOTSRANGE 2 1', error('Start slot number 2 is greater')],
      ['CLUSTER SLOT-STATS ORDERBY key-count LIMIT 0', error('Limit has to lie')],
      ['CLUSTER SLOT-STATS ORDERBY key-count ASC DESC', error('Multiple filters')],
      ['CLUSTER SLOT-STATS ORDERBY key-count LIMIT', error('syntax error')],
      ['CLUSTER SLOT-STATS BY key-count', error('unknown subcommand or wrong number')],
      ['CONFIG SET cluster-slot-stats-enabled "net cpu"'],
      ['CONFIG GET cluster-slot-stats-enabled', ['cluster-slot-stats-enabled', 'cpu net']],
      ['CLUSTER SLOT-STATS ORDERBY memory-bytes', error('Unrecognized sort metric')],
      ['CONFIG SET cluster-slot-stats-enabled yes', error('cannot be enabled at runtime')],
      [`CLUSTER DELSLOTS ${B}`],
      [`CLUSTER SLOT-STATS SLOTSRANGE ${B} ${B}`, []],
      [`CLUSTER ADDSLOTS ${B}`],
    ]);
    expect(await statsOf(B)).toEqual({
      'key-count': 2,
      'cpu-usec': 0,
      'network-bytes-in': 0,
      'network-bytes-out': 0,
    });
  });
});
