import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const BENCH = join(import.meta.dirname, '../../bench');
const filesIn = (folder) => readdirSync(join(BENCH, folder));

// Nothing else notices when code that a benchmark imports has moved.
test.each(filesIn('rows'))('bench/rows/%s loads', async (file) => {
  expect((await import(join(BENCH, 'rows', file))).rows).not.toHaveLength(0);
});

test.each(filesIn('scenarios'))('bench/scenarios/%s loads', async (file) => {
  expect((await import(join(BENCH, 'scenarios', file))).scenario).toBeTypeOf('function');
});
