// A few rounds of the differential rules, with Redis's replies kept in files, so that they are checked where there
// is no Redis. Where there is one, it checks the files. After changing a rule, write them again: npm run record

import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { SystemClock } from '../../src/base/time/clock';
import { stepsFrom } from '../differential/compare';
import { Generator } from '../differential/generator';
import { exact, sameShape } from '../differential/relaxations';
import { bitmapRules } from '../differential/rules/bitmaps';
import { geoRules } from '../differential/rules/geo';
import { hashRules } from '../differential/rules/hashes';
import { hyperLogLogRules } from '../differential/rules/hyperloglog';
import { expiryRules, keyRules } from '../differential/rules/keys';
import { listRules } from '../differential/rules/lists';
import { setRules } from '../differential/rules/sets';
import { sortRules } from '../differential/rules/sort';
import { algebraRules, sortedSetRules } from '../differential/rules/sorted-sets';
import { idempotenceRules, streamRules } from '../differential/rules/streams';
import { stringRules } from '../differential/rules/strings';
import { vectorSetRules } from '../differential/rules/vector-sets';
import { hasRedis, startMayfly, startRedis } from '../support/servers';
import { readRecording, spell, writeRecording } from './recording';

const ROUNDS = 8;
const MAX_VALUE_CHARS = 70;
/** These replies depend on the date, and only Mayfly can be set back to that of the recording. */
const DATED = /^(H?P?(TTL|EXPIRETIME)|XINFO|XPENDING|XREADGROUP)$/;

const RULES = {
  keys: [...stringRules.slice(0, 2), ...keyRules, ...expiryRules('string')],
  strings: stringRules,
  hashes: hashRules,
  lists: listRules,
  sets: setRules,
  'sorted-sets': [...sortedSetRules, ...algebraRules],
  streams: streamRules(0n, { claims: true, gaps: true }),
  'idempotent-streams': idempotenceRules(),
  bitmaps: bitmapRules,
  hyperloglogs: hyperLogLogRules,
  geo: geoRules,
  sort: sortRules,
  'vector-sets': vectorSetRules,
};

class ShortValues extends Generator {
  value() {
    return String(super.value()).slice(0, MAX_VALUE_CHARS);
  }
}

/** Each round takes every rule once, in RESP2 and RESP3 by turns. */
function stepsOf(rules) {
  const generator = new ShortValues(1);
  return Array.from({ length: ROUNDS }, (_, round) =>
    rules
      .flatMap((rule) => [...stepsFrom([rule], generator, 1)])
      .map((step) => ({ ...step, protocol: 2 + (round % 2) })),
  ).flat();
}

/** Real time, set back so that it starts at this moment. */
function clockFrom(timeMs) {
  const clock = new SystemClock();
  const shiftMs = Date.now() - timeMs;
  clock.now = () => Date.now() - shiftMs;
  return clock;
}

async function repliesOf(server, steps) {
  const wires = { 2: await server.connect(2), 3: await server.connect(3) };
  const replies = [];
  for (const { words, protocol, waitMs } of steps) {
    replies.push(await wires[protocol].frame(...words));
    if (waitMs) await sleep(waitMs);
  }
  return replies;
}

function expectRecorded({ exchanges }, steps, replies, relaxationOf) {
  expect(
    exchanges.map(({ request }) => request),
    'the rules have changed: npm run record',
  ).toEqual(steps.map(({ words }) => spell(words)));
  for (const [i, { request, reply }] of exchanges.entries()) {
    const [actual, recorded] = (relaxationOf(steps[i]) ?? exact)(replies[i], reply);
    expect(actual, `line ${i + 2}: ${request}`).toEqual(recorded);
  }
}

describe.each(Object.keys(RULES))('the recorded replies for %s', (name) => {
  const steps = stepsOf(RULES[name]);

  if (import.meta.env.MODE === 'record')
    test('are written again', async () => {
      const redis = await startRedis();
      const [version, timeMs] = [await (await redis.connect()).info('redis_version'), Date.now()];
      const replies = await repliesOf(redis, steps);
      const exchanges = steps.map(({ words }, i) => ({ request: spell(words), reply: replies[i] }));
      writeRecording(name, { version, timeMs, exchanges });
    });

  test("are Mayfly's", async () => {
    const recording = readRecording(name);
    const clock = clockFrom(recording.timeMs);
    const replies = await repliesOf(await startMayfly({}, { clock }), steps);
    expectRecorded(recording, steps, replies, ({ relax }) => relax);
  });

  test.skipIf(!hasRedis)("are Redis's", async () => {
    const replies = await repliesOf(await startRedis(), steps);
    expectRecorded(readRecording(name), steps, replies, ({ words, relax }) =>
      DATED.test(words[0]) ? sameShape : relax,
    );
  });
});
