// LMOVEM and BLMOVEM are newer than the reference.

import { expect, test } from 'vitest';
import { Generator } from '../differential/generator';
import { error, play } from '../support/cases';
import { startMayfly, until } from '../support/servers';

test.each([6, 1500])(
  'moves of up to %i elements agree with a model, and so does what is propagated',
  async (most) => {
    const { connect, engine } = await startMayfly();
    const [client, copy] = [await connect(), await (await startMayfly()).connect()];
    engine.effects.log.toggleSink(
      (block, at, length) => copy.socket.write(Buffer.from(block.bytes.subarray(at, at + length))),
      true,
    );
    const g = new Generator(most);
    const lists = { a: [], b: [] };
    for (let round = 0; round < 120; round++) {
      const [source, destination, from, to] = [
        g.pick('a', 'b'),
        g.pick('a', 'b'),
        g.pick('LEFT', 'RIGHT'),
        g.pick('LEFT', 'RIGHT'),
      ];
      if (lists.a.length + lists.b.length < most * 2) {
        const elements = g.some(1, most, () => String(g.pick(g.int(0, 1e6), `element ${g.int(0, 1e6)}`)));
        await client.call('RPUSH', 'a', ...elements);
        lists.a.push(...elements);
      }
      const [selector, count, order] = [g.pick('COUNT', 'EXACTLY'), g.int(1, most), g.pick('OBO', 'BULK')];
      const moves = lists[source].length >= (selector === 'COUNT' ? 1 : count);
      const block = moves
        ? from === 'LEFT'
          ? lists[source].splice(0, count)
          : lists[source].splice(-count)
        : [];
      if (order === 'OBO' && from === to) block.reverse();
      lists[destination][to === 'LEFT' ? 'unshift' : 'push'](...block);
      const [name, ...timeout] = moves && g.chance(0.5) ? ['BLMOVEM', 0] : ['LMOVEM'];
      const reply = await client.call(
        name,
        source,
        destination,
        from,
        to,
        ...timeout,
        selector,
        count,
        order,
      );
      expect(JSON.stringify(reply)).toBe(JSON.stringify(moves ? block : null));
    }
    copy.send('ECHO', 'end');
    while ((await copy.next()) !== 'end');
    for (const wire of [client, copy])
      expect({ a: await wire.run('LRANGE a 0 -1'), b: await wire.run('LRANGE b 0 -1') }).toEqual(lists);
  },
);

test('its plain form, its events and its errors', async () => {
  const { connect } = await startMayfly({ 'notify-keyspace-events': 'Kgl' });
  const [client, listener] = [await connect(), await connect()];
  await play(client, [['RPUSH a 1'], ['SET text x']]);
  await listener.run('PSUBSCRIBE __key*');
  await play(client, [
    ['LMOVEM a text LEFT LEFT', error('WRONGTYPE')],
    ['LMOVEM a b LEFT LEFT COUNT 0 BULK', error('count should be')],
    ...['UP LEFT', 'LEFT LEFT COUNT 1', 'LEFT LEFT SOME 1 OBO', 'LEFT LEFT COUNT 1 ALL'].map((it) => [
      `LMOVEM a b ${it}`,
      error('syntax'),
    ]),
    ['BLMOVEM a b LEFT LEFT -1', error('negative')],
    ['LMOVEM a a LEFT LEFT', ['1']],
    ['LMOVEM a b RIGHT RIGHT', ['1']],
    ['MULTI'],
    ['BLMOVEM a b LEFT LEFT 0'],
    ['EXEC', [null]],
    ['BLMOVEM b a LEFT LEFT 0.001 EXACTLY 2 OBO', null],
  ]);
  for (const event of ['a lpush', 'a lpop', 'b rpush', 'a rpop', 'a del'])
    expect((await listener.next()).slice(2).join(' ')).toBe(`__keyspace@0__:${event}`);
});

test('EXACTLY waits until the list has grown enough, and lets others by meanwhile', async () => {
  const { connect } = await startMayfly();
  const [client, greedy, modest] = [await connect(), await connect(), await connect()];
  greedy.send('BLMOVEM', 'a', 'b', 'LEFT', 'RIGHT', 0, 'EXACTLY', 3, 'BULK');
  await until(async () => (await client.info('blocked_clients')) === '1');
  modest.send('BLMOVEM', 'a', 'c', 'LEFT', 'RIGHT', 0, 'COUNT', 3, 'BULK');
  await until(async () => (await client.info('blocked_clients')) === '2');
  await play(client, [['RPUSH a 1 2'], ['RPUSH a 3 5'], ['EXISTS b', 0], ['LINSERT a BEFORE 5 4']]);
  expect([await modest.next(), await greedy.next()]).toEqual([
    ['1', '2'],
    ['3', '4', '5'],
  ]);
});
