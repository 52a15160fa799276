// No reference server here has these channels: the expected messages follow Redis 8.8's manual.

import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

const START = 1_800_000_000_000;

async function listen(letters) {
  const clock = new ManualClock(START);
  const server = await startMayfly({ 'notify-keyspace-events': letters }, { clock });
  const [client, listener] = [await server.connect(), await server.connect()];
  await listener.call('PSUBSCRIBE', '__*');
  /** Runs the lines, and returns the messages since the last call. */
  const heard = async (...lines) => {
    for (const line of lines) await play(client, [[line]]);
    await client.call('PUBLISH', '__end', '');
    const messages = [];
    for (let it = await listener.next(); it[2] !== '__end'; it = await listener.next()) {
      messages.push(`${it[2]} ${it[3]}`);
    }
    return messages;
  };
  return { clock, client, heard };
}

test('each of the four channels has its own layout', async () => {
  const { heard } = await listen('STIVh');
  expect(await heard('SELECT 3', 'HSET cart apple 1 fig 2')).toEqual([
    '__subkeyspace@3__:cart hset|5:apple,3:fig',
    '__subkeyevent@3__:hset 4:cart|5:apple,3:fig',
    '__subkeyspaceitem@3__:cart\napple hset',
    '__subkeyspaceitem@3__:cart\nfig hset',
    '__subkeyspaceevent@3__:hset|cart 5:apple,3:fig',
  ]);
});

test.each([
  ['Sh', ['__subkeyspace']],
  ['TA', ['__subkeyevent']],
  ['Ih', ['__subkeyspaceitem']],
  ['Vh', ['__subkeyspaceevent']],
  ['KEA', ['__keyspace', '__keyevent']],
  ['STIVg', []],
])('the flags %s turn on %j', async (letters, channels) => {
  const { heard } = await listen(letters);
  expect((await heard('HSET h f v')).map((it) => it.split('@')[0])).toEqual(channels);
});

test.each([
  ['HMSET h a 1 n 2 a 3', ['hset|1:a,1:n,1:a']],
  ['HSETNX h n 1', ['hset|1:n']],
  ['HSETNX h a 1', []],
  ['HDEL h a missing b a', ['hdel|1:a,1:b']],
  ['HDEL h missing', []],
  ['HGETDEL h FIELDS 2 missing b', ['hdel|1:b']],
  ['HINCRBY h a 1', ['hincrby|1:a']],
  ['HINCRBYFLOAT h a 0.5', ['hincrbyfloat|1:a']],
  ['HEXPIRE h 10 NX FIELDS 3 a timed missing', ['hexpire|1:a']],
  ['HPEXPIREAT h 1 FIELDS 2 a missing', ['hdel|1:a']],
  ['HPERSIST h FIELDS 2 a timed', ['hpersist|5:timed']],
  ['HGETEX h EX 5 FIELDS 2 a missing', ['hexpire|1:a']],
  ['HGETEX h PERSIST FIELDS 2 a timed', ['hpersist|5:timed']],
  ['HGETEX h EXAT 1 FIELDS 1 b', ['hdel|1:b']],
  ['HGETEX h FIELDS 1 b', []],
  ['HSETEX h KEEPTTL FIELDS 1 timed 1', ['hset|5:timed']],
  ['HSETEX h EX 5 FIELDS 2 a 1 n 2', ['hset|1:a,1:n', 'hexpire|1:a,1:n']],
  ['HSETEX h PXAT 1 FIELDS 1 a 1', ['hset|1:a', 'hdel|1:a']],
  ['HSETEX h FNX FIELDS 1 a 1', []],
  ['DEL h', []],
])('%s publishes %j', async (line, messages) => {
  const { heard } = await listen('SA');
  await heard('HSET h a 1 b 2', 'HSETEX h EX 100 FIELDS 1 timed 3');
  expect(await heard(line)).toEqual(messages.map((it) => `__subkeyspace@0__:h ${it}`));
});

test("fields that expire together share a message, which comes before the key's del", async () => {
  const { heard, clock } = await listen('SKA');
  await heard(`HSETEX h PX 10 FIELDS 2 a 1 b ${'long'.repeat(40)}`, 'HSETEX h PX 20 FIELDS 1 c 3');
  clock.set(START + 20);
  expect(await heard()).toEqual([
    '__keyspace@0__:h hexpired',
    expect.stringMatching(/^__subkeyspace@0__:h hexpired\|(1:a,1:b|1:b,1:a)$/),
    '__keyspace@0__:h hexpired',
    '__subkeyspace@0__:h hexpired|1:c',
    '__keyspace@0__:h del',
  ]);
});

test('a field that a command finds due is named too', async () => {
  const { heard, clock } = await listen('Sh');
  await heard('DEBUG SET-ACTIVE-EXPIRE 0', 'HSET h stays 1', 'HSETEX h PX 10 FIELDS 1 a 1');
  clock.set(START + 10);
  expect(await heard('HSET h a 2')).toEqual([
    '__subkeyspace@0__:h hexpired|1:a',
    '__subkeyspace@0__:h hset|1:a',
  ]);
});

test('names may hold any bytes, but a key with a newline stays off the item channel', async () => {
  const { heard } = await listen('TIh');
  expect(await heard('HSET "a\\nb" "x,|\\xff" 1 "" 2', 'HSET "k|" "f\\n" 1')).toEqual([
    '__subkeyevent@0__:hset 3:a\nb|4:x,|\xff,0:',
    '__subkeyevent@0__:hset 2:k||2:f\n',
    '__subkeyspaceitem@0__:k|\nf\n hset',
  ]);
});

test('CONFIG takes and shows the flags', async () => {
  const { client } = await listen('');
  await play(client, [
    ['CONFIG SET notify-keyspace-events VhIKTS', 'OK'],
    ['CONFIG GET notify-keyspace-events', ['notify-keyspace-events', 'hKSTIV']],
    ['CONFIG SET notify-keyspace-events W', error('Invalid event class character')],
  ]);
});
