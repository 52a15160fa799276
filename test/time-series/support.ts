import { describe, test } from 'vitest';
import { play } from '../support/cases';
import { startMayfly } from '../support/servers';

/** One test for each list of steps. No reference server that tests can start has the module. */
export function scripts(title, stepsByName, { settings = {}, protocol = 2 } = {}) {
  describe(title, () => {
    for (const [name, steps] of Object.entries(stepsByName))
      test(name, async () => play(await (await startMayfly(settings)).connect(protocol), steps));
  });
}

/** `rows('1 a, 2 b c')` is `[[1, 'a'], [2, 'b', 'c']]`. */
export const rows = (text) =>
  text
    .split(', ')
    .map((row) =>
      row.split(' ').map((word, i) => (i > 0 ? word : word.length > 15 ? BigInt(word) : Number(word))),
    );

/** The step that adds samples, given as for `rows`, to a series that exists. */
export const fill = (key, text) => [`TS.MADD ${key} ${text.replaceAll(', ', ` ${key} `)}`];

/** Matches a reply of TS.INFO that has these fields. */
export const infoWith = (fields) => ({
  asymmetricMatch: (reply) =>
    Object.entries(fields).every(
      ([name, value]) => JSON.stringify(reply[reply.indexOf(name) + 1]) === JSON.stringify(value),
    ),
  toString: () => JSON.stringify(fields),
});

export async function infoOf(wire, key, field) {
  const reply = await wire.call('TS.INFO', key);
  return reply[reply.indexOf(field) + 1];
}

export const pick = (random, choices) => choices[random.below(choices.length)];

/** Writes of all kinds on a few keys, with rules among them. Many fail. */
export function anyWrite(random) {
  const key = () => pick(random, ['a', 'b', 'c', 'd', 'a_MAX_20']);
  const time = () => random.below(400);
  const value = () => pick(random, [random.below(9), random.fraction() * 1e3, 'nan']);
  const labels = () => ['LABELS', 'any', 'x', 'kind', random.below(3), `l${random.below(9)}`, 'y'];
  const aggregator = () => pick(random, ['avg', 'twa', 'var.s', 'last', 'first', 'range', 'countall']);
  const burst = () =>
    [key()].flatMap((name) => Array.from({ length: 12 }, () => [name, time(), value()]).flat());
  return pick(random, [
    () => [
      'TS.CREATE',
      key(),
      'CHUNK_SIZE',
      48,
      'ENCODING',
      pick(random, ['COMPRESSED', 'UNCOMPRESSED']),
      ...labels(),
    ],
    () => ['TS.ALTER', key(), 'RETENTION', pick(random, [0, 0, 250]), ...labels()],
    () => ['TS.ADD', key(), time(), value(), ...labels()],
    () => ['TS.ADD', key(), time(), value(), 'ON_DUPLICATE', 'SUM'],
    () => ['TS.INCRBY', key(), 1.5, 'TIMESTAMP', 380 + random.below(60)],
    () => ['TS.MADD', ...burst()],
    () => ['TS.DEL', key(), time(), pick(random, [time(), '+'])],
    () => ['TS.CREATERULE', key(), key(), 'AGGREGATION', aggregator(), 30, random.below(9)],
    () => ['TS.CREATERULE', key(), key(), 'AGGREGATION', aggregator(), 7],
    () =>
      pick(random, [
        ['TS.DELETERULE', key(), key()],
        ['RENAME', key(), key()],
        ['DEL', key()],
        ['COPY', key(), key(), 'REPLACE'],
      ]),
  ])();
}
