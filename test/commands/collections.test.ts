// What the differential tests cannot see of lists, sets, bitmaps and HyperLogLogs: chance, propagation, limits.

import { describe, expect, test } from 'vitest';
import { Generator } from '../differential/generator';
import { cases, error, play } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';

const numbers = (count, prefix = '') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

cases('encodings', {
  'a list is packed up to its limit, and again at half of it': [
    ['CONFIG SET list-max-listpack-size 4'],
    ['RPUSH l a b c d'],
    ['OBJECT ENCODING l', 'listpack'],
    ['RPUSH l e'],
    ['RPOP l 2'],
    ['OBJECT ENCODING l', 'quicklist'],
    ['RPOP l'],
    ['OBJECT ENCODING l', 'listpack'],
  ],
  'a set is sorted until it has a member that is no integer': [
    ['SADD s 3 -70000 1'],
    ['OBJECT ENCODING s', 'intset'],
    ['SADD s 01 2'],
    ['SMEMBERS s', ['-70000', '1', '3', '01', '2']],
    [`SADD s ${'x'.repeat(65)}`],
    ['OBJECT ENCODING s', 'hashtable'],
  ],
  'a union or difference of integers is sorted': [
    ['SADD a 10 9 -1'],
    ['SADD b 9 9007199254740993 2'],
    ['SUNION a b', ['-1', '2', '9', '10', '9007199254740993']],
    ['SDIFF a b', ['-1', '10']],
  ],
});

onBoth('random members', (start) => {
  test.each([
    ['integers', numbers(40)],
    ['packed members', numbers(40, 'm')],
    ['a table', numbers(200, 'm')],
  ])('come from all over a set of %s', async (_, members) => {
    const wire = await (await start()).connect();
    await wire.call('SADD', 's', ...members);
    expect(new Set(await wire.run('SRANDMEMBER s -8000'))).toEqual(new Set(members));
    for (const count of [5, 35]) expect(new Set(await wire.call('SRANDMEMBER', 's', count)).size).toBe(count);
    const popped = [
      await wire.run('SPOP s'),
      ...(await wire.run('SPOP s 30')),
      ...(await wire.run('SPOP s 999')),
    ];
    expect(popped.sort()).toEqual([...members].sort());
    expect(await wire.run('EXISTS s')).toBe(0);
  });
});

describe('on Mayfly', () => {
  test('random and blocking commands are propagated as ones that repeat', async () => {
    const { engine, connect } = await startMayfly();
    const [wire, waiter] = [await connect(), await connect()];
    await play(wire, [['SADD s a b c'], ['RPUSH l a b c d']]);
    let stream = '';
    engine.effects.log.toggleSink((block, start, length) => {
      stream += block.bytes.toString('latin1', start, start + length);
    }, true);
    const popped = await wire.run('SPOP s');
    await play(wire, [
      ['SPOP s 5'],
      ['BRPOP none l 0'],
      ['BLMOVE l m LEFT RIGHT 0'],
      ['LMPOP 1 l LEFT COUNT 9'],
    ]);
    waiter.send('BRPOPLPUSH', 'l', 'm', 0);
    await until(() => engine.blocking.waits.size === 1);
    await wire.run('RPUSH l e');
    const commands = stream.split(/\*\d+\r\n/).map((it) =>
      it
        .replace(/\$\d+\r\n|\r\n/g, ' ')
        .trim()
        .replace(/ +/g, ' '),
    );
    expect(commands.slice(2)).toEqual([
      `SREM s ${popped}`,
      'DEL s',
      'RPOP l',
      'LMOVE l m left right',
      'LPOP l 2',
      'RPUSH l e',
      'RPOPLPUSH l m',
    ]);
  });

  test('absurd requests get an error', async () => {
    await play(await (await startMayfly()).connect(), [
      ['SADD s a'],
      ['SRANDMEMBER s -9223372036854775807', error('too large')],
      ['SETBIT b 4294967296 1', error('out of range')],
      ['BITFIELD b SET i64 #9223372036854775807 1', error('out of range')],
      ['EXISTS b', 0],
    ]);
  });

  test('a damaged HyperLogLog gets a count or an error that says so', async () => {
    const wire = await (await startMayfly()).connect();
    const g = new Generator(1);
    await wire.call('PFADD', 'sound', ...numbers(40));
    const sound = await wire.run('GET sound');
    for (let round = 0; round < 200; round++) {
      const at = g.int(4, sound.length);
      const junk = String.fromCharCode(...g.some(0, 3, () => g.int(0, 255)));
      const replies = await wire.pipeline([
        ['SET', 'h', sound.slice(0, at) + junk + sound.slice(at + g.pick(0, 1, 999))],
        ['PFCOUNT', 'h'],
        ['PFADD', 'h', ...numbers(20, round)],
        ['PFMERGE', 'h', 'sound'],
      ]);
      for (const reply of replies) if (reply.error) expect(reply.error).toMatch(/^(INVALIDOBJ|WRONGTYPE)/);
    }
    expect(await wire.run('GET sound')).toBe(sound);
  });
});

cases('SORT under ACL', {
  'patterns need leave to read every key': [
    ['RPUSH list 2 1'],
    ['ACL SETUSER narrow on nopass +@all ~list'],
    ['AUTH narrow any'],
    ['SORT list BY fixed', ['2', '1']],
    ['SORT list BY weight:*', error('BY option of SORT denied')],
    ['SORT_RO list GET secret:*', error('GET option of SORT denied')],
    ['SORT list STORE other', error('NOPERM')],
  ],
});
