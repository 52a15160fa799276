import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasRedis, startMayfly, startRedis } from '../support/servers';
import { Grammar } from './grammar';
import { Programs, SHOW } from './programs';

const PROGRAMS = Number(process.env.LUA_PROGRAMS ?? 150);
const FIRST_SEED = Number(process.env.LUA_SEED ?? 1);

/** The sign that C prints for NaN depends on the processor. */
const portable = (reply) => JSON.parse(JSON.stringify(reply).replace(/-nan/gi, (text) => text.slice(1)));

async function compare(scripts) {
  const servers = await Promise.all([startMayfly(), startRedis()]);
  const wires = await Promise.all(servers.map((server) => server.connect()));
  for (const [name, script] of scripts) {
    const [ours, theirs] = await Promise.all(wires.map((wire) => wire.call('EVAL', script, 0)));
    expect(theirs.error, name).toBeUndefined();
    expect.soft(portable(ours), name).toEqual(portable(theirs));
  }
}

describe.skipIf(!hasRedis)('Lua gives the same results as in Redis', () => {
  test('for corners of the language and its libraries', () => {
    const lines = readFileSync(new URL('snippets.lua', import.meta.url), 'latin1').split('\n');
    const bodies = lines.filter((line) => line !== '' && !line.startsWith('--'));
    return compare(bodies.map((body) => [body, `${SHOW} return show(pcall(function() ${body} end))`]));
  });

  test.each([
    ['the libraries', Programs],
    ['the grammar', Grammar],
  ])('for programs generated from %s', (_, Kind) => {
    const seeds = Array.from({ length: PROGRAMS }, (_, i) => FIRST_SEED + i);
    return compare(seeds.map((seed) => [`LUA_SEED=${seed}`, new Kind(seed).program()]));
  });
});
