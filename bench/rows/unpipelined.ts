import { CORE_ROWS } from '../support/core';
import type { Row } from '../support/throughput';

export const title = 'Core commands, no pipeline';
export const rows: readonly Row[] = CORE_ROWS.map((row) => ({ ...row, pipeline: 1 }));
