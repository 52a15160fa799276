import { expect, test } from 'vitest';
import { follow, inStep, node, startPromptValkey } from '../replication/support';
import { between, cases, error, play } from '../support/cases';
import { hasValkey, startMayfly } from '../support/servers';

cases('hashes', {
  'options may follow the fields': [
    ['HSETEX h FIELDS 2 a 1 NX 2 EX 100 FNX', 1],
    ['HEXPIRE h 200 FIELDS 2 a NX GT', [1, 1]],
    ['HGETEX h FIELDS 1 a PERSIST', ['1']],
    ['HTTL h FIELDS 2 a NX', [-1, between(190, 200)]],
    ['HEXPIRE h 200 NX FIELDS 1 a XX', error('Multiple condition flags')],
    ['HGETEX h FIELDS 1 a FIELDS 1 a', error('FIELDS keyword specified multiple times')],
    ['HGETEX h "a\\x00b" FIELDS 1 a', { error: 'ERR unknown argument: a' }],
    ['HGETEX h KEEPTTL FIELDS 1 a', { error: 'ERR unknown argument' }],
    ['HSETEX h PERSIST FIELDS 1 a 1', { error: 'ERR unknown argument' }],
    ['HGETEX h PERSIST EX 1 FIELDS 1 a', error('EX, PX, EXAT, PXAT or PERSIST')],
  ],
  'DEBUG can show what is past its deadline': [
    ['DEBUG SET-ACTIVE-EXPIRE 0'],
    ['DEBUG SET-ALLOW-ACCESS-EXPIRED 1'],
    ['HSETEX h PX 1 FIELDS 1 f v'],
    ['SET k v PX 1'],
    ['DEBUG SLEEP 0.005'],
    ['HGETALL h', ['f', 'v']],
    ['GET k', 'v'],
    ['DEBUG SET-ALLOW-ACCESS-EXPIRED 0'],
    ['HGET h f', null],
    ['GET k', null],
  ],
  'HSETEX wants a count, and as many pairs': [
    ['HSETEX h EX 10 FNX FIELDS', error('wrong number of arguments')],
    ['HSETEX h EX 10 FIELDS 1 f', error('wrong number of arguments')],
    ['HSETEX h EX 10 FIELDS x f v', error('invalid number of fields')],
    ['EXISTS h', 0],
  ],
});

test.skipIf(!hasValkey)("a replica takes Valkey's own options", async () => {
  const [primary, replica] = [await node(startPromptValkey), await node(startMayfly)];
  await follow(replica, primary);
  await play(primary.wire, [
    ['HSETEX h NX EX 100 FIELDS 1 a 1', 1],
    ['HSETEX h XX FNX FNX EX 100 FIELDS 1 b 2', 1],
    ['HEXPIRE h 200 XX GT FIELDS 1 a', [1]],
  ]);
  await inStep(primary, replica);
  expect(await replica.wire.run('HTTL h FIELDS 2 a b')).toEqual([between(190, 200), between(90, 100)]);
});
