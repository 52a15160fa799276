// Each folder in `released` holds the same data as one release stored it. Never write these files again.

import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { play } from '../support/cases';
import { startMayfly, temporaryFolder } from '../support/servers';
import { BASE_WRITES, KEY_WRITES, LATER_WRITES } from './released-writes';
import { contentsOf, runAll, YEAR_2100_MS } from './support';

const RELEASED = join(import.meta.dirname, 'released');
/** The time on the clock of the server that made the files, which pending entries and consumers record. */
const STORED_AT_MS = 1_800_000_000_000;

const start = (settings) => startMayfly(settings, { clock: new ManualClock(STORED_AT_MS) });

async function contentsAfter(writes, options) {
  const server = await start({});
  await runAll(await server.connect(), writes);
  return contentsOf(server, options);
}

const FUNCTIONS = [
  ['FCALL early 0', 'early ran'],
  ['FCALL late 0', 'late ran'],
];

describe.each(readdirSync(RELEASED))('what %s stored', (version) => {
  test.each([
    ['snapshot', 'no'],
    ['log', 'yes'],
  ])('opens whole from its %s', async (_, appendonly) => {
    const dir = temporaryFolder();
    cpSync(join(RELEASED, version), dir, { recursive: true });
    const server = await start({ dir, appendonly });
    const options = { isExact: appendonly === 'no' };
    expect(await contentsOf(server, options)).toEqual(
      await contentsAfter([...BASE_WRITES, ...LATER_WRITES], options),
    );
    await play(await server.connect(), [
      ...FUNCTIONS,
      ['SELECT 1'],
      ['DBSIZE', 26],
      ['HPEXPIRETIME timed-hash:large FIELDS 2 m0 m2', [YEAR_2100_MS + 1, -1]],
      ['XPENDING stream:large readers 2-1 2-1 1', [['2-1', 'second', 0, 5]]],
    ]);
  });

  test('opens whole from its DUMP payloads', async () => {
    const { keys, functions } = JSON.parse(readFileSync(join(RELEASED, version, 'payloads.json'), 'utf8'));
    const server = await start({});
    const wire = await server.connect();
    await runAll(wire, [
      ['FUNCTION', 'RESTORE', Buffer.from(functions, 'base64')],
      ...keys.map(({ key, deadline, payload }) => [
        'RESTORE',
        key,
        deadline,
        Buffer.from(payload, 'base64'),
        'ABSTTL',
      ]),
    ]);
    expect(await contentsOf(server)).toEqual(await contentsAfter(KEY_WRITES));
    await play(wire, FUNCTIONS);
  });
});
