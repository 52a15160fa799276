// Which words are keys decides what ACL checks.

import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { CATALOG } from '../../src/server';
import { error } from '../support/cases';
import { hasRedis, startMayfly, startRedis } from '../support/servers';

/** Words that follow a synopsis. Counts are small, so that they often fit the words after them. */
function wordsFor(node, random, counter) {
  if (node.optional && random.below(2) === 0) return [];
  const once = () => {
    if (node.kind === 'token') return [node.text];
    if (node.kind === 'value') return [/^num/.test(node.text) ? 1 + random.below(2) : `w${counter.next++}`];
    const children =
      node.kind === 'choice' ? [node.children[random.below(node.children.length)]] : node.children;
    return children.flatMap((child) => wordsFor(child, random, counter));
  };
  return node.multiple && random.below(2) === 0 ? [...once(), ...once()] : once();
}

/** Redis 8.6 takes SET's conditions for no read, and finds keys before too few IDs, but none in a lone PFMERGE. */
const MISJUDGED_BY_REDIS = /^set .* IF\w+ |^xread.* STREAMS \S+( \S+ \S+)*$|^pfmerge \S+$/;

describe.skipIf(!hasRedis)('compared with Redis', () => {
  test('every command has the same keys, for the same uses', async () => {
    const [ours, theirs] = [await (await startMayfly()).connect(), await (await startRedis()).connect()];
    const random = new Random(7);
    for (const { name, parameters } of CATALOG.registry.all) {
      const [info] = await theirs.call('COMMAND', 'INFO', name);
      // Redis has every command of vector sets read and write its key.
      if (info === null || info[2].includes('module')) continue;
      const requests = Array.from({ length: 24 }, () => {
        const counter = { next: 0 };
        const words = parameters.flatMap((node) => wordsFor(node, random, counter));
        return ['COMMAND', 'GETKEYSANDFLAGS', ...name.split('|'), ...words];
      }).filter((words) => !MISJUDGED_BY_REDIS.test(words.slice(2).join(' ')));
      const withRequests = (replies) => replies.map((reply, i) => [requests[i].slice(2).join(' '), reply]);
      expect
        .soft(withRequests(await ours.pipeline(requests)))
        .toEqual(withRequests(await theirs.pipeline(requests)));
    }
  });
});

test('a key that a declaration misses is still checked', async () => {
  const server = await startMayfly();
  const [admin, wire] = [await server.connect(), await server.connect()];
  await admin.pipeline([
    ['MSET', 'secret', 's', 'app:a', 'a', 'shown', 's'],
    ['ACL', 'SETUSER', 'app', 'on', 'nopass', '+@all', '~app:*', '%R~shown'],
  ]);
  await wire.run('AUTH app any');
  const copy = CATALOG.registry.named('copy');
  const { keySpecs } = copy;
  const attempt = async (line) => {
    // The registry is shared, so the damage must not outlast the request.
    copy.keySpecs = [];
    return wire.run(line).finally(() => Object.assign(copy, { keySpecs }));
  };
  await wire.run('COPY app:a app:warm');
  expect(await attempt('COPY secret app:b')).toEqual(error('NOPERM No permissions to access a key'));
  expect(await attempt('COPY app:a shown REPLACE')).toEqual(error('NOPERM'));
  expect(await attempt('COPY shown app:b')).toBe(1);
  expect(await admin.run('MGET app:b shown')).toEqual(['s', 's']);
});
