import { EntityId, Repository, Schema } from 'redis-om';
import { describe, expect, test } from 'vitest';
import { connectV4, startTimed } from './search-support';

const FIELDS = {
  name: { type: 'string' },
  story: { type: 'text' },
  age: { type: 'number', sortable: true },
  isTame: { type: 'boolean' },
  foods: { type: 'string[]' },
  home: { type: 'point' },
  arrived: { type: 'date', sortable: true },
};

const animal = (name, story, age, isTame, foods, longitude, day) => ({
  name,
  story,
  age,
  isTame,
  foods,
  home: { longitude, latitude: 50 },
  arrived: new Date(Date.UTC(2029, 0, day)),
});

const ANIMALS = [
  animal('Red Fox', 'It runs through the wet fields', 3, false, ['mice', 'wild berries'], 10, 1),
  animal('Goat-7', 'Running up walls is its hobby', 5, true, ['hay'], 10.1, 2),
  animal('Owl', 'It sleeps all day', 9, false, ['mice'], 20, 3),
];

describe.each(['JSON', 'HASH'])('redis-om over %s', (dataStructure) => {
  async function setUp() {
    const { url, pass } = await startTimed();
    const client = await connectV4(url);
    const repository = new Repository(new Schema('animal', FIELDS, { dataStructure }), client);
    await repository.createIndex();
    const ids = [];
    for (const it of ANIMALS) ids.push((await repository.save(it))[EntityId]);
    return { client, repository, ids, pass };
  }

  const namesOf = async (search) => (await search.return.all()).map(({ name }) => name).sort();

  test('finds entities by each type of field', async () => {
    const { repository, ids } = await setUp();
    const where = (field) => repository.search().where(field);
    expect(await repository.fetch(ids[0])).toMatchObject(ANIMALS[0]);
    expect(await namesOf(where('name').equals('Goat-7'))).toEqual(['Goat-7']);
    expect(await namesOf(where('name').does.not.equal('Red Fox'))).toEqual(['Goat-7', 'Owl']);
    expect(await namesOf(where('story').matches('run'))).toEqual(['Goat-7', 'Red Fox']);
    expect(await namesOf(where('story').matches('slee*'))).toEqual(['Owl']);
    expect(await namesOf(where('story').matches('hoby', { fuzzyMatching: true }))).toEqual(['Goat-7']);
    expect(await namesOf(where('story').matchesExactly('wet fields'))).toEqual(['Red Fox']);
    expect(await namesOf(where('age').between(4, 9).and('isTame').false())).toEqual(['Owl']);
    expect(await namesOf(where('age').lt(5).or('isTame').true())).toEqual(['Goat-7', 'Red Fox']);
    expect(await namesOf(where('foods').containsOneOf('wild berries', 'hay'))).toEqual(['Goat-7', 'Red Fox']);
    expect(await namesOf(where('arrived').after(ANIMALS[1].arrived))).toEqual(['Owl']);
    const near = where('home').inRadius((circle) => circle.origin(10, 50).radius(20).kilometers);
    expect(await namesOf(near)).toEqual(['Goat-7', 'Red Fox']);
    expect(await namesOf(repository.searchRaw('@age:[5 5]'))).toEqual(['Goat-7']);
  });

  test('sorts, pages and counts', async () => {
    const { repository, ids } = await setUp();
    expect(await repository.search().sortDescending('age').return.page(1, 1)).toMatchObject([ANIMALS[1]]);
    expect(await repository.search().sortAscending('age').return.firstId()).toBe(ids[0]);
    expect(await repository.search().return.max('arrived')).toMatchObject(ANIMALS[2]);
    expect(await repository.search().return.allIds({ pageSize: 2 })).toHaveLength(3);
    expect(await repository.search().return.count()).toBe(3);
  });

  test('follows changes, removals and deadlines', async () => {
    const { repository, ids, pass } = await setUp();
    await repository.save(ids[0], { ...ANIMALS[0], age: 30 });
    await repository.remove(ids[1]);
    await repository.expire(ids[2], 60);
    const old = repository.search().where('age').gte(5);
    pass(59);
    expect(await namesOf(old)).toEqual(['Owl', 'Red Fox']);
    pass(1);
    expect(await namesOf(old)).toEqual(['Red Fox']);
    expect(await old.return.count()).toBe(1);
  });

  test('builds the index anew for a changed schema, and drops it', async () => {
    const { client } = await setUp();
    const fields = { ...FIELDS, name: { type: 'text' } };
    const repository = new Repository(new Schema('animal', fields, { dataStructure }), client);
    await repository.createIndex();
    expect(await namesOf(repository.search().where('name').matches('fox'))).toEqual(['Red Fox']);
    await repository.dropIndex();
    await repository.dropIndex();
    expect(await client.ft._list()).toEqual([]);
  });
});
