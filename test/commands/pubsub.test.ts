import { expect, test } from 'vitest';
import { cases, error } from '../support/cases';
import { onBoth, until } from '../support/servers';

onBoth('pub/sub', (start) => {
  test.each([2, 3])('channels, patterns and shard channels deliver in RESP%i', async (protocol) => {
    const { connect } = await start();
    const [listener, publisher] = [await connect(protocol), await connect()];
    expect(await listener.call('SUBSCRIBE', 'news')).toEqual(['subscribe', 'news', 1]);
    expect(await listener.call('PSUBSCRIBE', 'n*')).toEqual(['psubscribe', 'n*', 2]);
    expect(await listener.call('SSUBSCRIBE', 'news')).toEqual(['ssubscribe', 'news', 1]);
    expect(
      await publisher.pipeline([
        ['PUBLISH', 'news', '\0'],
        ['SPUBLISH', 'news', 's'],
      ]),
    ).toEqual([2, 1]);
    expect((await listener.nextFrame()).type).toBe(protocol === 3 ? '>' : '*');
    expect(await listener.next()).toEqual(['pmessage', 'n*', 'news', '\0']);
    expect(await listener.next()).toEqual(['smessage', 'news', 's']);
    expect(await publisher.call('PUBSUB', 'NUMSUB', 'news', 'none')).toEqual(['news', 1, 'none', 0]);
    expect(await publisher.call('PUBSUB', 'CHANNELS', 'n*')).toEqual(['news']);
    listener.close();
    await until(async () => (await publisher.call('PUBSUB', 'NUMPAT')) === 0);
    expect(await publisher.call('PUBSUB', 'SHARDCHANNELS')).toEqual([]);
  });

  test('a message to the publisher itself comes after the whole reply', async () => {
    const wire = await (await start()).connect(3);
    await wire.pipeline([['SUBSCRIBE', 'own'], ['MULTI'], ['PUBLISH', 'own', 'm'], ['PING']]);
    expect([await wire.call('EXEC'), await wire.next()]).toEqual([
      [1, 'PONG'],
      ['message', 'own', 'm'],
    ]);
  });

  test('keyspace and keyevent channels follow the flags', async () => {
    const { connect } = await start({ 'notify-keyspace-events': 'KE$m' });
    const [listener, wire] = [await connect(), await connect()];
    await listener.call('PSUBSCRIBE', '*');
    await wire.pipeline([
      ['SELECT', 3],
      ['HSET', 'unheard', 'f', 'v'],
      ['SET', 'k', 'v'],
      ['GET', 'none'],
    ]);
    for (const expected of ['__keyspace@3__:k set', '__keyevent@3__:set k', '__keyspace@3__:none keymiss']) {
      expect((await listener.next()).slice(2).join(' ')).toBe(expected);
    }
  });
});

cases('a RESP2 subscriber', {
  'may only subscribe, ping and leave': [
    ['UNSUBSCRIBE', ['unsubscribe', null, 0]],
    ['SUBSCRIBE c'],
    ['GET k', error("Can't execute 'get': only (P|S)SUBSCRIBE")],
    ['PING', ['pong', '']],
    ['RESET', 'RESET'],
    ['GET k', null],
  ],
});
