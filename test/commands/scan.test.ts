import { expect, test } from 'vitest';
import { onBoth, startMayfly } from '../support/servers';

const names = (prefix, from, count) => Array.from({ length: count }, (_, i) => `${prefix}${from + i}`);

const KINDS = {
  SCAN: { add: (all) => ['MSET', ...all.flatMap((it) => [it, 'v'])], remove: ['DEL'], scan: ['SCAN'] },
  HSCAN: {
    add: (all) => ['HSET', 'h', ...all.flatMap((it) => [it, 'v'])],
    remove: ['HDEL', 'h'],
    scan: ['HSCAN', 'h'],
  },
};

onBoth('scanning', (start) => {
  test.each(Object.keys(KINDS))('%s finds all that stays, while the rest grows and shrinks', async (kind) => {
    const { add, remove, scan } = KINDS[kind];
    const wire = await (await start()).connect();
    const staying = names('stays', 0, 1500);
    await wire.pipeline([add(staying)]);
    const seen = new Set();
    let [cursor, round] = ['0', 0];
    do {
      const churn = names('passing', (round % 10) * 1000, 1000);
      if (round++ < 20) await wire.pipeline([round <= 10 ? add(churn) : [...remove, ...churn]]);
      const page = await wire.call(...scan, cursor, 'COUNT', 150);
      cursor = page[0];
      for (const name of page[1]) seen.add(name);
    } while (cursor !== '0');
    expect(round).toBeGreaterThan(20);
    expect(staying.filter((name) => !seen.has(name))).toEqual([]);
  });

  test('a glob with many stars fails quickly', async () => {
    const wire = await (await start()).connect();
    await wire.call('SET', 'a'.repeat(200), 'v');
    expect(await wire.call('KEYS', `${'a*'.repeat(60)}b`)).toEqual([]);
  });
});

onBoth('a page that does not end the scan', (start) => {
  const names = Array.from({ length: 600 }, (_, i) => `name-${i}`.padEnd(70, '.'));
  test.each([
    ['SCAN', [], 1, (name) => ['SET', name, 1]],
    ['HSCAN', ['k'], 2, (name) => ['HSET', 'k', name, 1]],
    ['SSCAN', ['k'], 1, (name) => ['SADD', 'k', name]],
    ['ZSCAN', ['k'], 2, (name) => ['ZADD', 'k', 1, name]],
  ])('of %s is full', async (scan, key, wordsEach, add) => {
    const wire = await (await start()).connect();
    await wire.pipeline(names.slice(0, 60).map(add));
    for (const count of [7, 20, 50]) {
      for (let cursor = '0', page = []; ; ) {
        [cursor, page] = await wire.call(scan, ...key, cursor, 'COUNT', count);
        if (cursor === '0') break;
        // Redis counts a field and its value as two.
        expect(page.length).toBeGreaterThanOrEqual(start === startMayfly ? count * wordsEach : count);
      }
      await wire.pipeline(names.map(add));
    }
  });
});
