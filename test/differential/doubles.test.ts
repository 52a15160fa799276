// Scores make the trip through both servers' parsers and printers. MAYFLY_DOUBLES=1000000 tries more of each kind.

import { describe, expect, test } from 'vitest';
import { hasRedis, startMayfly, startRedis } from '../support/servers';
import { Generator } from './generator';

const COUNT = Number(process.env.MAYFLY_DOUBLES ?? 1500);
const BATCH = 500;
const SCANNED = 100;

function fromBits(high, low) {
  return new Float64Array(new Uint32Array([low, high]).buffer)[0];
}

const word = (g) => g.int(0, 0xffff) * 0x10000 + g.int(0, 0xffff);
const digits = (g, most) => g.some(1, most, () => g.int(0, 9)).join('');

const KINDS = {
  'any bits': (g) => fromBits(g.int(0, 0x7fefffff), word(g)),
  'everyday magnitudes': (g) => g.pick(1, -1) * fromBits(g.int(0x3e000000, 0x46000000), word(g)),
  'few bits': (g) => g.int(1, 2 ** g.int(0, 30)) * 2 ** g.pick(g.int(-1074, 990), g.int(-70, 70)),
  'halfway at 17 digits': (g) => g.int(1e14, 2e15) + g.int(0, 7) / 8,
  subnormals: (g) => fromBits(g.int(0, 2 ** g.int(0, 20) - 1), g.pick(word(g), g.int(0, 999))),
  'short decimals': (g) => `${g.pick('', '-')}${digits(g, 12)}.${digits(g, 12)}`,
  prices: (g) => `${g.pick('', '-')}${digits(g, 13)}.${digits(g, 3)}`,
  exponents: (g) => `${digits(g, 20)}e${g.pick(g.int(-30, 30), g.int(-320, 280))}`,
};

const PIECES = [
  '',
  '-',
  '+',
  '-+',
  ' ',
  '0',
  '1',
  '42',
  '.',
  'e',
  'E',
  'e-',
  '308',
  '999',
  '0x',
  'p',
  'f',
  'inf',
  'INFINITY',
  'nan',
  '(',
  '\0',
  '\n',
];

async function connectBoth(settings = {}) {
  const servers = await Promise.all([startMayfly(settings), startRedis(settings)]);
  const wires = await Promise.all(servers.map((server) => server.connect()));
  return async (commands) => {
    const [ours, theirs] = await Promise.all(wires.map((wire) => wire.pipeline(commands)));
    const label = (replies) => replies.map((reply, i) => JSON.stringify([commands[i].slice(0, 4), reply]));
    if (JSON.stringify(ours) !== JSON.stringify(theirs)) expect(label(ours)).toEqual(label(theirs));
  };
}

describe.skipIf(!hasRedis)('doubles, against Redis', () => {
  test.each(Object.keys(KINDS))('%s', { timeout: 600_000 }, async (kind) => {
    const compare = await connectBoth();
    const g = new Generator(1);
    for (let done = 0; done < COUNT; done += BATCH) {
      const members = Array.from({ length: BATCH }, (_, i) => i);
      await compare([
        ['ZADD', 'z', ...members.flatMap((member) => [KINDS[kind](g), member])],
        ...members.map((member) => ['ZSCORE', 'z', member]),
        // A large set's scores have more digits in a scan.
        ...members.slice(0, SCANNED).map((member) => ['ZSCAN', 'z', 0, 'MATCH', member, 'COUNT', 1e6]),
      ]);
    }
  });

  test('sums of decimals with few bits, where a long double has no noise', async () => {
    const compare = await connectBoth();
    const g = new Generator(1);
    const term = () =>
      (g.int(-999, 999) * 10 ** g.int(0, 11) + g.int(0, 16) / 16).toFixed(g.pick(0, 4, 4, 9));
    await compare(
      Array.from({ length: BATCH }, (_, i) => [
        ['SET', 'sum', term()],
        ['INCRBYFLOAT', 'sum', term()],
        ['HINCRBYFLOAT', 'sums', i >> 2, term()],
      ]).flat(),
    );
  });

  test('odd spellings', { timeout: 600_000 }, async () => {
    const compare = await connectBoth();
    const g = new Generator(1);
    await compare([['ZADD', 'z', '-inf', 'a', 0, 'b', 1, 'c', 'inf', 'd']]);
    for (let done = 0; done < COUNT; done += BATCH) {
      const texts = Array.from({ length: BATCH }, () => g.some(1, 4, () => g.pick(...PIECES)).join(''));
      await compare(
        texts.flatMap((text) => [
          ['ZADD', 'one', 'INCR', text, 'm'],
          ['DEL', 'one'],
          ['ZCOUNT', 'z', text, 'inf'],
        ]),
      );
    }
  });
});
