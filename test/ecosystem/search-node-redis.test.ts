import { createClient } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startTimed } from './search-support';

const vector = (...numbers) => Buffer.from(Float32Array.from(numbers).buffer);

const TOOLS = {
  'tool:1': { title: 'steel hammer', kind: 'hand', price: 12, place: 'POINT(1 1)', shape: vector(1, 0) },
  'tool:2': { title: 'steel saw', kind: 'hand', price: 20, place: 'POINT(5 5)', shape: vector(0, 1) },
  'tool:3': { title: 'hammer drill', kind: 'power', price: 90, place: 'POINT(2 1)', shape: vector(1, 1) },
};

describe.each([2, 3])('node-redis in RESP%i', (RESP) => {
  async function setUp() {
    const { url, pass } = await startTimed();
    const client = await createClient({ url, RESP }).connect();
    onTestFinished(() => client.destroy());
    await client.ft.create(
      'tools',
      {
        title: 'TEXT',
        kind: { type: 'TAG', SORTABLE: true },
        price: { type: 'NUMERIC', SORTABLE: true },
        place: 'GEOSHAPE',
        shape: { type: 'VECTOR', ALGORITHM: 'HNSW', TYPE: 'FLOAT32', DIM: 2, DISTANCE_METRIC: 'L2' },
      },
      { PREFIX: 'tool:' },
    );
    for (const [key, fields] of Object.entries(TOOLS)) await client.hSet(key, fields);
    return { client, ft: client.ft, pass };
  }

  const idsOf = ({ documents }) => documents.map(({ id }) => id);

  test('searches by text, shape and vector', async () => {
    const { client, ft, pass } = await setUp();
    const options = { SORTBY: { BY: 'price', DIRECTION: 'DESC' }, RETURN: ['title'], HIGHLIGHT: true };
    expect(await ft.search('tools', 'hammers', options)).toMatchObject({
      total: 2,
      documents: [{ id: 'tool:3', value: { title: '<b>hammer</b> drill' } }, { id: 'tool:1' }],
    });
    const area = { PARAMS: { area: 'POLYGON((0 0, 3 0, 3 3, 0 3, 0 0))' }, DIALECT: 3 };
    expect((await ft.searchNoContent('tools', '@place:[WITHIN $area]', area)).documents).toEqual([
      'tool:1',
      'tool:3',
    ]);
    const nearest = () =>
      ft.search('tools', '*=>[KNN 1 @shape $to AS away]', { PARAMS: { to: vector(1, 0) }, RETURN: ['away'] });
    await client.expire('tool:1', 10);
    expect(idsOf(await nearest())).toEqual(['tool:1']);
    pass(10);
    expect((await nearest()).documents).toMatchObject([{ id: 'tool:3', value: { away: '1' } }]);
  });

  test('searches JSON', async () => {
    const { client, ft } = await setUp();
    await ft.create('users', { '$.langs[*]': { type: 'TAG', AS: 'lang' } }, { ON: 'JSON', PREFIX: 'user:' });
    await client.json.set('user:1', '$', { name: 'Zoë', langs: ['fr'] });
    await client.json.arrAppend('user:1', '$.langs', 'ro');
    expect((await ft.search('users', '@lang:{ro}')).documents).toMatchObject([
      { id: 'user:1', value: { name: 'Zoë', langs: ['fr', 'ro'] } },
    ]);
  });

  test('aggregates, at once and through a cursor', async () => {
    const { ft } = await setUp();
    const STEPS = [
      { type: 'GROUPBY', properties: '@kind', REDUCE: { type: 'AVG', property: '@price', AS: 'mean' } },
      { type: 'APPLY', expression: 'upper(@kind)', AS: 'kind' },
      { type: 'SORTBY', BY: { BY: '@mean', DIRECTION: 'DESC' } },
    ];
    const groups = [
      { kind: 'POWER', mean: '90' },
      { kind: 'HAND', mean: '16' },
    ];
    expect(await ft.aggregate('tools', '*', { STEPS })).toMatchObject({ total: 2, results: groups });
    const { results, cursor } = await ft.aggregateWithCursor('tools', '*', { STEPS, COUNT: 1 });
    expect(results).toMatchObject([groups[0]]);
    expect((await ft.cursorRead('tools', cursor)).results).toMatchObject([groups[1]]);
    expect(await ft.cursorDel('tools', cursor)).toBe('OK');
    expect(await ft.profileAggregate('tools', '*', { STEPS })).toMatchObject({
      results: { results: groups },
    });
  });

  test('fuses a text query and a vector query', async () => {
    const { ft } = await setUp();
    const reply = await ft.hybrid('tools', {
      SEARCH: { query: 'steel' },
      VSIM: { field: '@shape', vector: '$to', method: { type: 'KNN', K: 1 } },
      COMBINE: { method: { type: 'RRF', CONSTANT: 1 }, YIELD_SCORE_AS: 'fused' },
      LOAD: ['@title'],
      PARAMS: { to: vector(0, 1) },
    });
    expect(reply).toMatchObject({
      totalResults: 2,
      warnings: [],
      results: [
        { title: 'steel saw', fused: '0.833333333333' },
        { title: 'steel hammer', fused: '0.5' },
      ],
    });
  });

  test('suggests and checks spelling', async () => {
    const { ft } = await setUp();
    await ft.sugAdd('hints', 'hammer', 4, { PAYLOAD: 'tool:1' });
    expect(await ft.sugGetWithScoresWithPayloads('hints', 'ham')).toEqual([
      { suggestion: 'hammer', score: 2, payload: 'tool:1' },
    ]);
    expect([await ft.sugDel('hints', 'hammer'), await ft.sugLen('hints')]).toEqual([1, 0]);
    await ft.dictAdd('brands', 'stahl');
    expect(await ft.dictDump('brands')).toEqual(['stahl']);
    const [{ suggestions }] = await ft.spellCheck('tools', 'stael', {
      TERMS: { mode: 'INCLUDE', dictionary: 'brands' },
    });
    expect(suggestions.map(({ suggestion }) => suggestion)).toEqual(['steel', 'stahl']);
  });

  test('manages an index', async () => {
    const { ft } = await setUp();
    await ft.alter('tools', { weight: 'NUMERIC' });
    await ft.aliasAdd('shed', 'tools');
    await ft.synUpdate('tools', 'heavy', ['maul', 'sledge']);
    expect(await ft.info('shed')).toMatchObject({ index_name: 'tools', num_docs: 3 });
    expect((await ft.tagVals('shed', 'kind')).sort()).toEqual(['hand', 'power']);
    expect(await ft.synDump('tools')).toEqual({ maul: ['heavy'], sledge: ['heavy'] });
    expect(await ft.explain('tools', '@price:[1 2]')).toContain('NUMERIC');
    await expect(ft.create('tools', { title: 'TEXT' })).rejects.toThrow('Index already exists');
    await ft.dropIndex('tools');
    expect(await ft._list()).toEqual([]);
  });
});
