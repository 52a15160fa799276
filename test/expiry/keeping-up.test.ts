import { expect, test } from 'vitest';
import { startMayfly } from '../support/servers';
import { JumpingClock } from './support';

const COUNT = 1000;
const each = (wire, make) => Promise.all(Array.from({ length: COUNT }, (_, i) => wire.call(...make(i))));
const stat = async (wire, name) => Number(RegExp(`${name}:(\\d+)`).exec(await wire.call('INFO', 'stats'))[1]);

/** The active cycle never gets a turn. */
async function withBacklog(make) {
  const clock = new JumpingClock(0);
  const wire = await (await startMayfly({}, { clock })).connect();
  await each(wire, make);
  clock.jump(1000);
  return wire;
}

test('each write removes a key that is due, and reads remove none', async () => {
  const wire = await withBacklog((i) => ['SET', `old:${i}`, 'v', 'PX', 100]);
  await each(wire, (i) => ['GET', `other:${i}`]);
  expect(await stat(wire, 'expired_keys')).toBe(0);
  await wire.run('MSET a 1 b 2 c 3');
  expect(await stat(wire, 'expired_keys')).toBe(3);
  await each(wire, (i) => ['SET', `new:${i}`, 'v', 'PX', 100]);
  expect(await stat(wire, 'expired_keys')).toBe(COUNT);
});

test('writers pay for members too, in any database', async () => {
  const wire = await withBacklog((i) => ['HSETEX', `old:${i}`, 'PX', 100, 'FIELDS', 1, 'f', 'v']);
  await wire.run('SELECT 1');
  await each(wire, (i) => ['SADD', 'new', i]);
  expect(await stat(wire, 'expired_subkeys')).toBe(COUNT);
});
