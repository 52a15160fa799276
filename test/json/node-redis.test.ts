import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { startMayfly } from '../support/servers';

test.each([2, 3])("node-redis's JSON calls work in RESP%i", async (RESP) => {
  const { port } = await startMayfly();
  const client = await createClient({ url: `redis://127.0.0.1:${port}`, RESP }).connect();
  onTestFinished(() => client.destroy());
  const { json } = client;
  const path = (text) => ({ path: text });

  expect(await json.set('cart', '$', { owner: 'Zoë', open: true, total: 1.5, items: [{ sku: 'a' }] })).toBe(
    'OK',
  );
  expect(await json.set('cart', '$.owner', 'nobody', { condition: 'NX' })).toBeNull();
  expect(await json.mSet([{ key: 'other', path: '$', value: { total: 7 } }])).toBe('OK');
  expect(await json.mGet(['cart', 'other', 'none'], '$.total')).toEqual([[1.5], [7], null]);
  expect(await json.merge('cart', '$', { note: 'ring twice', open: false })).toBe('OK');
  expect(await json.toggle('cart', '$.open')).toEqual([1]);
  expect(await json.numIncrBy('cart', '$.total', 2)).toEqual([3.5]);
  expect(await json.numMultBy('cart', '$.total', 2)).toEqual([7]);
  expect(await json.strAppend('cart', '!', path('$.owner'))).toEqual([5]);
  expect(await json.strLen('cart', path('$.note'))).toEqual([10]);

  expect(await json.arrAppend('cart', '$.items', { sku: 'c' }, { sku: 'd' })).toEqual([3]);
  expect(await json.arrInsert('cart', '$.items', 1, { sku: 'b' })).toEqual([4]);
  expect(await json.arrIndex('cart', '$.items', { sku: 'c' })).toEqual([2]);
  expect(await json.arrPop('cart', path('$.items'))).toEqual([{ sku: 'd' }]);
  expect(await json.arrTrim('cart', '$.items', 1, -1)).toEqual([2]);
  expect(await json.arrLen('cart', path('$.items'))).toEqual([2]);

  expect(await json.type('cart', path('$.items'))).toEqual(['array']);
  expect(await json.objKeys('other')).toEqual(['total']);
  expect(await json.objLen('cart')).toBe(5);
  expect(await json.debugMemory('cart')).toBeGreaterThan(0);
  expect(await json.clear('cart', path('$.total'))).toBe(1);
  expect(await json.del('cart', path('$.note'))).toBe(1);
  expect(await json.forget('other')).toBe(1);
  expect(await json.get('cart')).toEqual({
    owner: 'Zoë!',
    open: true,
    total: 0,
    items: [{ sku: 'b' }, { sku: 'c' }],
  });
});
