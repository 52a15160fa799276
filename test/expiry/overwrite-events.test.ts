import { expect, test } from 'vitest';
import { play } from '../support/cases';
import { onBoth } from '../support/servers';

const LONG = 'v'.repeat(70_000);

/** What each line publishes about the key `k`, which holds a string. */
const EVENTS = {
  'SET k w': 'overwritten set',
  'SET k w EX 100': 'overwritten set expire',
  'SET k w NX': '',
  'GETSET k w': 'overwritten set',
  'MSET k 1 k 2': 'overwritten set overwritten set',
  'APPEND k w': 'append',
  'INCR k': 'incrby',
  'BITOP NOT k text': 'overwritten set',
  'SUNIONSTORE k set': 'overwritten type_changed sunionstore',
  'SINTERSTORE k nothing': 'del',
  'ZUNIONSTORE k 1 set': 'overwritten type_changed zunionstore',
  'SORT set STORE k': 'overwritten type_changed sortstore',
  'RENAME text k': 'rename_to overwritten',
  'RENAME set k': 'rename_to overwritten type_changed',
  'COPY set k REPLACE': 'copy_to overwritten type_changed',
};

onBoth('the events of an overwrite', (start) => {
  test('come where Redis has them, and only if they are asked for', async () => {
    const { connect } = await start({ 'notify-keyspace-events': 'KAoc' });
    const [client, listener] = [await connect(), await connect()];
    await listener.run('SUBSCRIBE __keyspace@0__:k');
    const heard = async (...words) => {
      await play(client, [['MSET k 1 text t'], ['SADD set 1'], ['PUBLISH __keyspace@0__:k start']]);
      await client.call(...words);
      await client.run('PUBLISH __keyspace@0__:k end');
      const events = [];
      while (events.at(-1) !== 'end') events.push((await listener.next())[2]);
      return events.slice(events.indexOf('start') + 1, -1).join(' ');
    };
    for (const [line, events] of Object.entries(EVENTS))
      expect(await heard(...line.split(' ')), line).toBe(events);
    expect(await heard('SET', 'k', LONG)).toBe('overwritten set');
    const payload = await client.run('DUMP set');
    expect(await heard('RESTORE', 'k', 0, payload, 'REPLACE')).toBe('restore overwritten type_changed');
    await client.run('CONFIG SET notify-keyspace-events KA');
    expect(await heard('SET', 'k', 'w')).toBe('set');
  });
});
