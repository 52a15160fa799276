import { FakeLLM } from '@langchain/core/utils/testing';
import { emptyCheckpoint, uuid6 } from '@langchain/langgraph-checkpoint';
import { RedisSaver } from '@langchain/langgraph-checkpoint-redis';
import { ShallowRedisSaver } from '@langchain/langgraph-checkpoint-redis/shallow';
import { RedisStore } from '@langchain/langgraph-checkpoint-redis/store';
import { FluentRedisVectorStore, Geo, Num, RedisCache, RedisVectorStore, Tag, Text } from '@langchain/redis';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { AnimalEmbeddings, connectV4, startTimed } from './search-support';

const embeddings = new AnimalEmbeddings();

// LangGraph logs the errors of FT.CREATE, and goes on.
beforeEach(() => void vi.spyOn(console, 'error'));
afterEach(() => {
  expect(console.error).not.toHaveBeenCalled();
  vi.restoreAllMocks();
});

describe('@langchain/redis', () => {
  const DOCUMENTS = [
    { pageContent: 'a cat naps', metadata: { room: ['attic'], price: 5, shop: '10,50' } },
    {
      pageContent: 'a cat and a dog play',
      metadata: { room: ['garden', 'shed'], price: 20, shop: '10.1,50' },
    },
    { pageContent: 'a fish swims', metadata: { room: ['garden'], price: 90, shop: '30,50' } },
  ];
  const contentsOf = (documents) => documents.map(({ pageContent }) => pageContent);
  const [NAPS, PLAY, SWIMS] = contentsOf(DOCUMENTS);

  test('the vector store finds, filters and deletes', async () => {
    const redisClient = await connectV4((await startTimed()).url);
    const store = await RedisVectorStore.fromDocuments(DOCUMENTS, embeddings, {
      redisClient,
      indexName: 'pets',
    });
    const [[nearest, distance]] = await store.similaritySearchWithScore('cat', 1);
    expect(nearest).toMatchObject(DOCUMENTS[0]);
    expect(distance).toBeCloseTo(0);
    expect(contentsOf(await store.asRetriever(2).invoke('dog'))).toEqual([PLAY, SWIMS]);
    await store.delete({ ids: ['0'] });
    expect(contentsOf(await store.similaritySearch('cat', 1))).toEqual([PLAY]);
    await store.addDocuments([{ pageContent: 'a bird', metadata: { where: 'on the roof tiles' } }], {
      keys: ['doc:pets:b'],
    });
    expect(contentsOf(await store.similaritySearch('cat', 3, ['roof']))).toEqual(['a bird']);
    await store.delete({ deleteAll: true });
    expect([await store.checkIndexExists(), await redisClient.dbSize()]).toEqual([false, 0]);
  });

  test('a search gives K live documents, though nearer ones have just expired', async () => {
    const { url, pass } = await startTimed();
    const options = { redisClient: await connectV4(url), indexName: 'pets' };
    await RedisVectorStore.fromDocuments(DOCUMENTS.slice(0, 1), embeddings, { ...options, ttl: 60 });
    const store = await RedisVectorStore.fromDocuments(DOCUMENTS.slice(1), embeddings, options);
    pass(59);
    expect(contentsOf(await store.similaritySearch('cat', 2))).toEqual([NAPS, PLAY]);
    pass(1);
    expect(contentsOf(await store.similaritySearch('cat', 2))).toEqual([PLAY, SWIMS]);
  });

  test('the fluent vector store filters by tags, numbers, text and places', async () => {
    const store = await FluentRedisVectorStore.fromDocuments(DOCUMENTS, embeddings, {
      redisClient: await connectV4((await startTimed()).url),
      indexName: 'pets',
      customSchema: [
        { name: 'room', type: 'tag' },
        { name: 'price', type: 'numeric', options: { sortable: true } },
        { name: 'shop', type: 'geo' },
      ],
    });
    const found = async (filter) => contentsOf(await store.similaritySearch('cat', 3, filter));
    expect(await found(Tag('room').eq('garden').and(Num('price').between(10, 50)))).toEqual([PLAY]);
    expect(await found(Num('price').gt(20).or(Text('content').match('nap')))).toEqual([NAPS, SWIMS]);
    expect(await found(Geo('shop').within(10, 50, 20, 'km'))).toEqual([NAPS, PLAY]);
  });

  test('the cache answers for a model', async () => {
    const cache = new RedisCache(await connectV4((await startTimed()).url));
    expect(await new FakeLLM({ cache, response: 'purr' }).invoke('cat?')).toBe('purr');
    expect(await new FakeLLM({ cache, response: 'woof' }).invoke('cat?')).toBe('purr');
  });
});

describe('@langchain/langgraph-checkpoint-redis', () => {
  const THREAD = { configurable: { thread_id: 'chat-1', checkpoint_ns: '' } };

  async function setUp(Saver, ttl) {
    const { url, pass } = await startTimed();
    const saver = await Saver.fromUrl(url, ttl);
    onTestFinished(() => saver.end());
    let config = THREAD;
    for (const [step, source] of ['input', 'loop', 'loop'].entries()) {
      const versions = { said: step + 1 };
      const checkpoint = {
        ...emptyCheckpoint(),
        id: uuid6(step),
        channel_values: { said: `line ${step}` },
        channel_versions: versions,
      };
      config = await saver.put(config, checkpoint, { source, step, parents: {} }, versions);
    }
    const steps = async (options) => {
      const found = [];
      for await (const { metadata } of saver.list(THREAD, options)) found.push(metadata.step);
      return found.sort();
    };
    return { saver, config, steps, pass };
  }

  test('the saver keeps a thread with its history and pending writes', async () => {
    const { saver, config, steps } = await setUp(RedisSaver);
    await saver.putWrites(config, [['said', { text: 'é' }]], 'task-1');
    expect(await saver.getTuple(THREAD)).toMatchObject({
      checkpoint: { channel_values: { said: 'line 2' } },
      pendingWrites: [['task-1', 'said', { text: 'é' }]],
    });
    expect(await steps()).toEqual([0, 1, 2]);
    expect(await steps({ filter: { source: 'loop' } })).toEqual([1, 2]);
    expect(await steps({ filter: { step: 0 } })).toEqual([0]);
    await saver.deleteThread('chat-1');
    expect(await steps({ filter: {} })).toEqual([]);
  });

  test('the shallow saver keeps the last checkpoint alone', async () => {
    const { saver, steps } = await setUp(ShallowRedisSaver);
    expect((await saver.get(THREAD)).channel_values).toEqual({ said: 'line 2' });
    expect(await steps()).toEqual([2]);
  });

  test.each([RedisSaver, ShallowRedisSaver])('a thread of %o lasts while it is read', async (Saver) => {
    const { saver, steps, pass } = await setUp(Saver, { defaultTTL: 1, refreshOnRead: true });
    pass(59);
    expect(await saver.getTuple(THREAD)).toBeDefined();
    pass(59);
    expect(await steps({ filter: {} })).toEqual([2]);
    pass(60);
    expect([await saver.getTuple(THREAD), await steps({ filter: {} })]).toEqual([undefined, []]);
  });

  test('the store finds items by key, namespace, filter and meaning, until they expire', async () => {
    const { url, pass } = await startTimed();
    const index = { dims: embeddings.dims, embed: embeddings, distanceType: 'cosine', fields: ['text'] };
    const store = await RedisStore.fromConnString(url, { index, ttl: { defaultTTL: 60 } });
    onTestFinished(() => store.close());
    await store.setup();
    await store.put(['notes', 'ann'], 'pet:1', { text: 'my cat', kind: 'fact' }, { ttl: 1 });
    await store.put(['notes', 'ann'], 'pet:2', { text: 'a fish', kind: 'wish' });
    await store.put(['notes', 'ann'], 'pet:2', { text: 'a cat or a dog', kind: 'wish' });
    await store.put(['other'], 'pet:3', { text: 'the cat', kind: 'fact' });
    const keys = async (options) => (await store.search(['notes'], options)).map(({ key }) => key);

    expect((await store.get(['notes', 'ann'], 'pet:2')).value.text).toBe('a cat or a dog');
    expect(await store.listNamespaces()).toEqual([['notes', 'ann'], ['other']]);
    expect(await keys({ filter: { kind: 'wish' } })).toEqual(['pet:2']);
    expect(await keys({ query: 'cat', limit: 1 })).toEqual(['pet:1']);
    pass(60);
    expect(await keys({ query: 'cat', limit: 1 })).toEqual(['pet:2']);
    await store.delete(['other'], 'pet:3');
    expect(await store.getStatistics()).toMatchObject({ totalDocuments: 1, vectorDocuments: 1 });
  });
});
