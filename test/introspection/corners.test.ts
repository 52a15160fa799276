// Corners in which Redis's behaviour is not the obvious one.

import { expect, test } from 'vitest';
import { cases, error, play } from '../support/cases';
import { onBoth, until } from '../support/servers';

cases('a glob', {
  'matches nothing with more than 1,000 runs of stars before its end': [
    [`SET ${'a'.repeat(1001)} 1`],
    [`KEYS ${'**?'.repeat(1000)}*`, ['a'.repeat(1001)]],
    [`KEYS ${'*?'.repeat(1001)}`, []],
  ],
});

cases('an unknown command', {
  'is named, with its arguments if it has any': [
    ['nosuch', { error: "ERR unknown command 'nosuch'" }],
    ['nosuch a', { error: "ERR unknown command 'nosuch', with args beginning with: 'a' " }],
  ],
});

onBoth('a corner', (start) => {
  test('RANDOMKEY gives a due key if a pause keeps it and there is no other', async () => {
    const wire = await (await start()).connect();
    await play(wire, [['MULTI'], ['SET k v PX 20'], ['CLIENT PAUSE 60000 WRITE'], ['EXEC']]);
    await until(async () => (await wire.run('GET k')) === null);
    await play(wire, [['RANDOMKEY', 'k'], ['CLIENT UNPAUSE'], ['RANDOMKEY', null]]);
  });

  test('with active expiry off, HSETEX FNX refills a hash whose only field is due', async () => {
    const { connect } = await start({ 'notify-keyspace-events': 'Kghn' });
    const [wire, listener] = [await connect(), await connect()];
    await play(wire, [['DEBUG SET-ACTIVE-EXPIRE 0'], ['HSETEX h PX 5 FIELDS 1 f old'], ['DEBUG SLEEP 0.01']]);
    await listener.run('SUBSCRIBE __keyspace@0__:h');
    await play(wire, [
      ['HSETEX h FNX FIELDS 1 f new', 1],
      ['HGETALL h', ['f', 'new']],
    ]);
    expect([(await listener.next())[2], (await listener.next())[2]]).toEqual(['hexpired', 'hset']);
  });

  test('CLIENT REPLY OFF does not mute the confirmation of SUBSCRIBE', async () => {
    const wire = await (await start()).connect();
    wire.send('CLIENT', 'REPLY', 'OFF');
    expect(await wire.run('SUBSCRIBE news')).toEqual(['subscribe', 'news', 1]);
  });

  test.each([
    ['is served', () => ['RPUSH list x'], ['list', 'x'], /^calls=1,.*rejected_calls=0,failed_calls=0/],
    ['gives up', (id) => [`CLIENT UNBLOCK ${id}`], null, /^calls=1,.*rejected_calls=0,failed_calls=0/],
    ['is ended', (id) => [`CLIENT UNBLOCK ${id} ERROR`], error('UNBLOCKED'), /^calls=1,.*failed_calls=1/],
    ['outlasts the counters', () => ['CONFIG RESETSTAT', 'RPUSH list x'], ['list', 'x'], /^calls=1,/],
    [
      'is refused',
      () => ['ACL SETUSER default -blpop', 'RPUSH list x'],
      error('NOPERM'),
      /^calls=0,usec=0,.*rejected_calls=1/,
    ],
  ])('a blocked command is counted at its end, when it %s', async (_, ending, reply, stats) => {
    const { connect } = await start();
    const [wire, waiter] = [await connect(), await connect()];
    const id = await waiter.run('CLIENT ID');
    waiter.send('BLPOP', 'list', 0);
    await until(async () => (await wire.info('blocked_clients')) === '1');
    expect((await wire.info('cmdstat_blpop')) ?? 'calls=0,').toMatch(/^calls=0,/);
    for (const line of ending(id)) await wire.run(line);
    expect(await waiter.next()).toEqual(reply);
    expect(await wire.info('cmdstat_blpop')).toMatch(stats);
  });
});
