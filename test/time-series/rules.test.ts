import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';
import { fill, infoWith, rows, scripts } from './support';

const TIED = [
  ['TS.CREATE a'],
  ['TS.CREATE b'],
  ['TS.CREATERULE a b AGGREGATION sum 10', 'OK'],
  fill('a', '1 1, 2 2, 11 4'),
];
const alone = (key) => [`TS.INFO ${key}`, infoWith({ rules: [], sourceKey: null })];

scripts('compaction', {
  'a bucket is written when the next opens, and LATEST shows the open one': [
    ...TIED,
    ['TS.RANGE b - +', rows('0 3')],
    ['TS.REVRANGE b - + LATEST', rows('10 4, 0 3')],
    ['TS.GET b LATEST', [10, '4']],
    ['TS.DELETERULE a b', 'OK'],
    ['TS.GET b LATEST', [0, '3']],
    ['TS.DELETERULE a b', error('rule does not exist')],
  ],
  'rules make no chains, and a series has one source': [
    ...TIED,
    ['TS.CREATE c'],
    ['TS.CREATERULE b c AGGREGATION sum 10', error('source key already has a source rule')],
    ['TS.CREATERULE c a AGGREGATION sum 10', error('already has a dst rule')],
    ['TS.CREATERULE c b AGGREGATION sum 10', error('already has a src rule')],
    ['TS.CREATERULE c c AGGREGATION sum 10', error('should be different')],
    ['TS.CREATERULE a c AGGREGATION min,max 10', error('exactly one')],
  ],
  'nothing is deleted from a bucket that the retention has cut': [
    ...TIED,
    ['TS.ALTER a RETENTION 9'],
    ['TS.DEL a 2 2', error('beyond the series retention')],
    ['TS.DEL a 10 20', 1],
    ['TS.RANGE b - +', []],
    ['TS.GET b LATEST', [0, '3']],
  ],
  'a rule follows both of its keys through RENAME': [
    ...TIED,
    ['RENAME a c'],
    ['RENAME b a'],
    ['TS.ADD c 20 0'],
    ['TS.RANGE a - +', rows('0 3, 10 4')],
    ['TS.INFO a', infoWith({ sourceKey: 'c' })],
    ['RENAME c a'],
    alone('a'),
  ],
  'a destination may take the place of another': [
    ...TIED,
    ['TS.CREATE c'],
    ['TS.CREATERULE a c AGGREGATION max 10'],
    ['RENAME b c'],
    ['DEBUG RELOAD'],
    ['TS.INFO a', infoWith({ rules: [['c', 10, 'SUM', 0]] })],
  ],
  'a copy has no rules, even under the old name': [
    ...TIED,
    ['COPY a c'],
    alone('c'),
    ['COPY c a REPLACE'],
    alone('a'),
    alone('b'),
  ],
  'a new key of the same name is not fed': [
    ...TIED,
    ['DEL b'],
    ['TS.CREATE b'],
    ['TS.ADD a 20 0'],
    ['TS.GET b', []],
    alone('a'),
  ],
  'nor is another type': [
    ...TIED,
    ['SET b x'],
    ['TS.MADD a 20 0 a 3 1', [20, 3]],
    ['TS.DEL a 1 1', 1],
    ['GET b', 'x'],
  ],
  'a write to the source breaks a WATCH on the destination': [
    ...TIED,
    ['WATCH b'],
    ['TS.ADD a 3 1'],
    ['MULTI'],
    ['EXEC', null],
  ],
});

test.each([
  ['a', 'b'],
  ['b', 'a'],
])('a rule ends when %s is restored, expires or is evicted', async (gone, other) => {
  const clock = new ManualClock(0);
  const wire = await (await startMayfly({ 'maxmemory-policy': 'volatile-ttl' }, { clock })).connect();
  const endings = [
    async () => wire.call('RESTORE', gone, 0, await wire.call('DUMP', gone), 'REPLACE'),
    () => wire.call('PEXPIRE', gone, 5).then(() => clock.set(10)),
    () =>
      play(wire, [
        [`EXPIRE ${gone} 99`],
        ['CONFIG SET maxmemory 1'],
        [`EXISTS ${gone}`, 0],
        ['CONFIG SET maxmemory 0'],
      ]),
  ];
  for (const end of endings) {
    await play(wire, [['FLUSHALL'], ...TIED]);
    await end();
    await play(wire, [
      alone(other),
      ['TS.ADD a 50 0'],
      ['TS.ADD b 99 0'],
      ['TS.CREATERULE b a AGGREGATION sum 1', 'OK'],
    ]);
    expect(await wire.run('TS.RANGE b 10 10')).toEqual([]);
  }
});

test('a user who may write only the source still feeds its compactions, and can make none', async () => {
  await play(await (await startMayfly()).connect(), [
    ...TIED,
    ['ACL SETUSER u on nopass ~a %R~b +@timeseries'],
    ['AUTH u x'],
    ['TS.ADD a 20 0', 20],
    ['TS.GET b', [10, '4']],
    ['TS.DELETERULE a b', error('NOPERM')],
    ['TS.CREATERULE a c AGGREGATION sum 1', error('NOPERM')],
  ]);
});
