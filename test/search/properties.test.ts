// After any writes, each query finds what a plain scan of the keys does.

import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { deleteEverything, restoreSnapshot, takeSnapshot } from '../../src/embed/data';
import { TimerlessClock } from '../expiry/support';
import { range } from '../persistence/support';
import { startMayfly } from '../support/servers';
import { fieldsOf, floats, START } from './support';

const WORDS = ['elm', 'oak', 'ash', 'yew', 'fir', 'firth', 'ashen', 'the'];
const TAGS = ['red', 'green', 'grey'];
const CREATE = `FT.CREATE i PREFIX 1 in: SCHEMA a TEXT NOSTEM b TEXT NOSTEM g TAG INDEXMISSING n NUMERIC
  v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2`.split(/\s+/);

const wordsOf = (text = '') => text.split(' ').filter((word) => word !== '' && word !== 'the');

/** Each clause is its text, and a test of a hash's fields. */
function clauses(random) {
  const pick = (items) => items[random.below(items.length)];
  const word = () => pick(WORDS.slice(0, -1));
  const all = ({ a, b }) => [...wordsOf(a), ...wordsOf(b)];
  const leaves = [
    (it = word()) => [it, (hash) => all(hash).includes(it)],
    (it = word()) => [`@b:${it}`, ({ b }) => wordsOf(b).includes(it)],
    (it = word().slice(0, 2)) => [`${it}*`, (hash) => all(hash).some((other) => other.startsWith(it))],
    (it = `${word()} ${word()}`) => [`"${it}"`, (hash) => ` ${all(hash).join(' ')} `.includes(` ${it} `)],
    (it = pick(TAGS)) => [`@g:{${it}}`, ({ g }) => g?.split(',').includes(it) ?? false],
    (low = random.below(20) - 10) => [`@n:[(${low} ${low + 6}]`, ({ n }) => n > low && n <= low + 6],
    () => ['ismissing(@g)', ({ g }) => g === undefined],
  ];
  const clause = (depth) => {
    if (depth === 0) return pick(leaves)();
    const [[left, isLeft], [right, isRight]] = [clause(depth - 1), clause(random.below(depth))];
    return pick([
      [`(${left}) (${right})`, (hash) => isLeft(hash) && isRight(hash)],
      [`(${left}) | (${right})`, (hash) => isLeft(hash) || isRight(hash)],
      [`(${left}) ~(${right})`, isLeft],
      [`-(${left})`, (hash) => !isLeft(hash)],
    ]);
  };
  return () => clause(random.below(3));
}

function writes(random, keyCount) {
  const pick = (items) => items[random.below(items.length)];
  const key = () => `${random.below(8) === 0 ? 'out' : 'in'}:${random.below(keyCount)}`;
  const text = () => range(random.below(5), () => pick(WORDS)).join(' ');
  const values = {
    a: text,
    b: text,
    g: () => `${pick(TAGS)},${pick(TAGS)}`,
    n: () => (random.below(20) === 0 ? 'many' : random.below(20) - 10),
    v: () => floats(random.fraction()),
  };
  const field = () => pick(Object.keys(values));
  const hset = () => ['HSET', key(), ...range(4, field).flatMap((name) => [name, values[name]()])];
  const kinds = [
    ...range(10, () => hset),
    () => ['HDEL', key(), field(), field()],
    () => ['HINCRBY', key(), 'n', 3],
    () => ['DEL', key()],
    () => ['SET', key(), 'text'],
    () => ['RENAME', key(), key()],
    () => ['COPY', key(), key(), 'DB', random.below(2), 'REPLACE'],
    () => ['MOVE', key(), 1],
    () => ['PEXPIRE', key(), random.below(30)],
    () => ['PERSIST', key()],
    () => ['HPEXPIRE', key(), random.below(30), 'FIELDS', 2, field(), field()],
  ];
  return { key, next: () => pick(kinds)() };
}

/** The hashes that belong in the index. */
async function scan(wire) {
  const keys = await wire.call('KEYS', 'in:*');
  const contents = await wire.pipeline(keys.map((key) => ['HGETALL', key]));
  const hashes = keys.flatMap((key, i) =>
    contents[i].length > 0 ? [{ key, ...fieldsOf(contents[i]) }] : [],
  );
  return hashes.filter(({ n }) => n !== 'many');
}

test.each([
  [1, 12, 60, 10],
  [2, 40, 40, 40],
  [3, 1500, 5, 1500],
])('with seed %i and %i keys', async (seed, keyCount, rounds, writesPerRound) => {
  const random = new Random(seed);
  const clock = new TimerlessClock(START);
  const { server, engine, connect } = await startMayfly({ 'maxmemory-policy': 'allkeys-random' }, { clock });
  const wire = await connect();
  const [nextClause, { key, next: nextWrite }] = [clauses(random), writes(random, keyCount)];
  await wire.call(...CREATE);
  let snapshot = takeSnapshot(server);
  const upheavals = [
    () => wire.run('SWAPDB 0 1'),
    async () => wire.call('RESTORE', key(), 0, (await wire.call('DUMP', key())) ?? '', 'REPLACE'),
    async () => {
      await wire.call('CONFIG', 'SET', 'maxmemory', Number(await wire.info('used_memory')) - 300);
      await wire.run('CONFIG SET maxmemory 0');
    },
    () => wire.pipeline([['FT.DROPINDEX', 'i'], CREATE]),
    () => {
      deleteEverything(engine);
      return wire.call(...CREATE);
    },
    () => restoreSnapshot(server, snapshot.rdb),
    () => {
      snapshot = takeSnapshot(server);
    },
  ];

  let found = 0;
  for (let round = 0; round < rounds; round++) {
    await wire.pipeline(range(writesPerRound, nextWrite));
    await upheavals[random.below(2 * upheavals.length)]?.();
    clock.set(clock.now() + random.below(15));

    // The queries come first, since the scan removes what is due.
    const asked = range(8, nextClause);
    const options = ['NOCONTENT', 'LIMIT', 0, keyCount, 'PARAMS', 2, 'q', floats(0), 'DIALECT', 2];
    const replies = await wire.pipeline(
      asked.flatMap(([text]) => [
        ['FT.SEARCH', 'i', text, ...options],
        ['FT.SEARCH', 'i', `(${text})=>[KNN 3 @v $q AS d]`, 'SORTBY', 'd', ...options],
        ['FT.SEARCH', 'i', text, 'SORTBY', 'n', 'DESC', 'RETURN', 1, 'n', 'LIMIT', 1, 3, 'DIALECT', 2],
      ]),
    );
    const hashes = await scan(wire);
    const distanceOf = ({ v }) => Buffer.from(v, 'latin1').readFloatLE();
    const byKey = new Map(hashes.map((hash) => [hash.key, hash]));
    for (const [i, [text, isMatch]] of asked.entries()) {
      const matches = hashes.filter(isMatch);
      const [[total, ...keys], [, ...nearest], page] = replies.slice(3 * i);
      expect([total, keys.sort()], text).toEqual([matches.length, matches.map((it) => it.key).sort()]);
      const distances = matches.filter(({ v }) => v).map(distanceOf);
      expect(
        nearest.map((it) => distanceOf(byKey.get(it))),
        text,
      ).toEqual(distances.sort((a, b) => a - b).slice(0, 3));
      const numbers = matches.map(({ n }) => n).sort((a, b) => b - a);
      expect(
        page.filter(Array.isArray).map(([, n]) => n),
        text,
      ).toEqual(numbers.slice(1, 4));
      found += total;
    }
  }
  expect(found).toBeGreaterThan(rounds * 4);
});
