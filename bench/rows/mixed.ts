// V8 specialises code for what it sees, so many commands at once is a different test from each one alone.

import { VALUE } from '../support/core';
import { mixedCommand } from '../support/mix';
import type { Dataset, Row } from '../support/throughput';

const EMPTY: Dataset = {};

export const title = 'A mix of 26 commands over all types';
export const rows: readonly Row[] = [64, 16].map((pipeline) => ({
  name: `Mixed, pipeline ${pipeline}`,
  data: EMPTY,
  pipeline,
  requests: 1_280_000,
  command: (random) => mixedCommand(random, 50_000, VALUE),
}));
