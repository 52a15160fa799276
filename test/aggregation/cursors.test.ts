import { expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { row, STOCK, start } from './support';

const NOT_FOUND = error('Cursor not found');

async function setUp(settings) {
  const server = await start(settings);
  const { wire } = server;
  await play(wire, STOCK);
  const open = async (words) => (await wire.run(`FT.AGGREGATE i * ${words}`))[1];
  const read = (id, words = '') => wire.run(`FT.CURSOR READ i ${id} ${words}`);
  return { ...server, open, read };
}

test('a cursor gives its rows in parts, of the size that was last asked for', async () => {
  const { wire, read } = await setUp();
  const [first, id] = await wire.run('FT.AGGREGATE i * LOAD 1 price WITHCURSOR COUNT 1');
  expect(first).toEqual([1, row('price 12.5')]);
  expect(await read(id, 'COUNT 2')).toEqual([[1, row('price 3'), row('price 100')], id]);
  expect(await read(id)).toEqual([[1, row('price 9')], 0]);
  expect(await read(id)).toEqual(NOT_FOUND);
  expect((await wire.run('FT.AGGREGATE i * WITHCURSOR'))[1]).toBe(0);
});

test.each(['LOAD 2 __key left', 'LOAD 2 __key left SORTBY 1 @__key'])(
  'a cursor over "%s" shows no document or field that has gone meanwhile',
  async (steps) => {
    const { wire, open, read, pass } = await setUp();
    await play(wire, [['DEBUG SET-ACTIVE-EXPIRE 0'], ['PEXPIRE s:2 10'], ['HPEXPIRE s:4 10 FIELDS 1 left']]);
    const id = await open(`${steps} WITHCURSOR COUNT 1`);
    await play(wire, [['DEL s:3'], ['HSET s:5 left 1']]);
    pass(10);
    const [[, ...rows], next] = await read(id, 'COUNT 9');
    expect([rows, next]).toEqual([[row('__key s:4')], 0]);
  },
);

test('an unread cursor ends on time, and gives its memory back', async () => {
  const { wire, open, read, pass, engine } = await setUp({ 'search-cursor-max-idle': 1000 });
  const { memory } = engine.keyspace.storage;
  await wire.run('FT.AGGREGATE i *');
  const before = memory.usedBytes;
  const [short, long] = [
    await open('WITHCURSOR COUNT 1 MAXIDLE 50'),
    await open('WITHCURSOR MAXIDLE 9999 COUNT 1'),
  ];
  expect(memory.usedBytes).toBeGreaterThan(before);
  pass(49);
  expect((await read(short))[1]).toBe(short);
  pass(49);
  expect((await read(short))[1]).toBe(short);
  pass(902);
  expect(memory.usedBytes).toBe(before);
  expect([await read(short), await read(long)]).toEqual([NOT_FOUND, NOT_FOUND]);
});

test('an index has only so many cursors', async () => {
  const { wire, open } = await setUp({ 'search-index-cursor-limit': 1 });
  const id = await open('WITHCURSOR COUNT 1');
  await play(wire, [
    ['FT.AGGREGATE i * WITHCURSOR', error('INDEX_CURSOR_LIMIT of 1 has been reached')],
    ['FT.CURSOR GC i 0', 0],
    [`FT.CURSOR DEL i ${id}`, 'OK'],
    [`FT.CURSOR DEL i ${id}`, error('Cursor does not exist')],
    ['FT.CURSOR READ i x', error('Bad cursor ID')],
    ['FT.AGGREGATE i * WITHCURSOR COUNT 1'],
  ]);
});

test.each(['FT.DROPINDEX i', 'FLUSHALL'])('%s ends a cursor', async (command) => {
  const { wire, open, read } = await setUp();
  const id = await open('LOAD * WITHCURSOR COUNT 1');
  await play(wire, [[command], ...STOCK]);
  expect(await read(id)).toEqual(NOT_FOUND);
});

test('an error ends a cursor', async () => {
  const { open, read } = await setUp();
  const id = await open('LOAD 1 left APPLY @left*2 WITHCURSOR COUNT 2');
  expect([await read(id), await read(id)]).toEqual([error('consider using EXISTS'), NOT_FOUND]);
});

test('a cursor is not read by way of another index, nor by a user who may not see its keys', async () => {
  const { wire, open, read } = await setUp();
  const id = await open('LOAD * WITHCURSOR COUNT 1');
  await play(wire, [
    ['FT.CREATE own PREFIX 1 own: SCHEMA t TEXT'],
    ['ACL SETUSER guest on nopass +@all ~own:*'],
    ['AUTH guest x'],
    [`FT.CURSOR READ own ${id}`, NOT_FOUND],
  ]);
  expect(await read(id)).toEqual(error('NOPERM'));
});

test('a document that is rewritten meanwhile is shown as it is, if it still matches', async () => {
  const { wire, read } = await setUp();
  const [, id] = await wire.run(
    'FT.AGGREGATE i "@price:[0 100]" ADDSCORES SCORER DOCSCORE LOAD 1 price WITHCURSOR COUNT 1',
  );
  await play(wire, [['HSET s:2 price 4'], ['HSET s:3 price 101'], ['HSET s:4 price none']]);
  expect(await wire.run('FT.INFO i')).toContainEqual(expect.arrayContaining(['index_total', 1]));
  expect(await read(id, 'COUNT 9')).toEqual([[1, row('__score 1 price 4')], 0]);
});

test('sorted rows of expanded JSON outlast a rewrite of their documents', async () => {
  const { wire } = await start({}, 3);
  await wire.run('FT.CREATE i ON JSON SCHEMA $.n AS n NUMERIC');
  for (const n of [1, 2]) await wire.call('JSON.SET', n, '$', `{"n":${n},"a":["old"]}`);
  const [, id] = await wire.run('FT.AGGREGATE i * LOAD 1 $.a SORTBY 1 @n FORMAT EXPAND WITHCURSOR COUNT 1');
  await wire.call('JSON.SET', 2, '$', '{"a":{"other":"shape"},"n":2}');
  const [results] = await wire.run(`FT.CURSOR READ i ${id}`);
  expect(results).toContainEqual([['extra_attributes', ['$.a', [['old']], 'n', [2]], 'values', []]]);
});
