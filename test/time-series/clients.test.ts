import Redis from 'ioredis';
import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { startMayfly } from '../support/servers';

test.each([2, 3])("node-redis's calls work in RESP%i", async (RESP) => {
  const { port } = await startMayfly();
  const client = await createClient({ url: `redis://127.0.0.1:${port}`, RESP }).connect();
  onTestFinished(() => client.destroy());
  const { ts } = client;
  await ts.create('t', { RETENTION: 1000, DUPLICATE_POLICY: 'LAST', LABELS: { room: 'hall' } });
  await ts.create('d');
  await ts.alter('d', { CHUNK_SIZE: 128 });
  await ts.createRule('t', 'd', 'AVG', 10);
  expect(await ts.add('t', 1, 0.25)).toBe(1);
  expect(await ts.mAdd([{ key: 't', timestamp: 2, value: 0.75 }])).toEqual([2]);
  expect(await ts.incrBy('t', 2, { TIMESTAMP: 12 })).toBe(12);
  await ts.decrBy('t', 0.75, { TIMESTAMP: 12 });

  const [closed, open] = [
    { timestamp: 0, value: 0.5 },
    { timestamp: 10, value: 2 },
  ];
  const AGGREGATION = { type: 'AVG', timeBucket: 10 };
  expect(await ts.get('d')).toEqual(closed);
  expect(await ts.range('d', '-', '+', { LATEST: true })).toEqual([closed, open]);
  expect(await ts.revRange('t', '-', '+', { AGGREGATION })).toEqual([open, closed]);
  expect(await ts.queryIndex('room=hall')).toEqual(['t']);
  expect(await ts.mGetWithLabels('room=hall')).toMatchObject({
    t: { labels: { room: 'hall' }, sample: { timestamp: 12, value: 2 } },
  });
  expect(await ts.mRange('-', '+', 'room=hall', { AGGREGATION })).toMatchObject({ t: [closed, open] });
  const groups = await ts.mRevRangeWithLabelsGroupBy(
    '-',
    '+',
    'room=hall',
    { label: 'room', REDUCE: 'MAX' },
    { AGGREGATION },
  );
  expect(groups).toMatchObject({ 'room=hall': { sources: ['t'], samples: [open, closed] } });
  expect(await ts.info('t')).toMatchObject({ totalSamples: 3, retentionTime: 1000 });
  expect(await ts.deleteRule('t', 'd')).toBe('OK');
  expect(await ts.del('t', '-', '+')).toBe(3);
});

test("ioredis's calls work", async () => {
  const client = new Redis((await startMayfly()).port, '127.0.0.1');
  onTestFinished(() => client.disconnect());
  const replies = await client
    .multi()
    .call('TS.ADD', 't', 1, 1.5, 'LABELS', 'ort', 'Köln')
    .call('TS.GET', 't')
    .exec();
  expect(replies.map(([, reply]) => String(reply))).toEqual(['1', '1,1.5']);
  expect(await client.call('TS.QUERYINDEX', 'ort=Köln')).toEqual(['t']);
});
