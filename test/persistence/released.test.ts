// Each folder in `released` holds the same data as one release stored it. Never write these files again.

import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { error, play } from '../support/cases';
import { startMayfly, temporaryFolder } from '../support/servers';
import { YEAR_2100_MS } from './support';

const RELEASED = join(import.meta.dirname, 'released');

describe.each(readdirSync(RELEASED))('what %s stored', (version) => {
  test.each([
    ['snapshot', 'no'],
    ['log', 'yes'],
  ])('opens whole from its %s', async (_, appendonly) => {
    const dir = temporaryFolder();
    cpSync(join(RELEASED, version), dir, { recursive: true });
    await play(await (await startMayfly({ dir, appendonly })).connect(), [
      ['DBSIZE', 7],
      ['GET string', 'text'],
      ['PEXPIRETIME string', YEAR_2100_MS],
      ['LRANGE list 0 -1', ['a', '1', 'b']],
      ['SMEMBERS set', ['1', '2', '3']],
      ['ZRANGE zset 0 -1 WITHSCORES', ['a', '1.5', 'b', '2']],
      ['HMGET hash f g', ['1', '2']],
      ['HPEXPIRETIME hash FIELDS 2 f g', [-1, YEAR_2100_MS]],
      [
        'XRANGE stream - +',
        [
          ['2-1', ['f', 'b']],
          ['3-1', ['other', 'c']],
        ],
      ],
      ['XPENDING stream group', [1, '2-1', '2-1', [['reader', '1']]]],
      ['PFCOUNT sketch', 3],
      // Both libraries have a slip of syntax, which a client could not load today.
      ['FCALL early 0', 'ran'],
      ['FCALL late 0', '7'],
      ['FUNCTION LOAD "#!lua name=new\\nreturn tostring(, 7)"', error("unexpected symbol near ','")],
      ['SELECT 1'],
      ['GET counter', '2'],
    ]);
  });
});
