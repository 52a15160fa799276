import { CORE_ROWS } from '../support/core';
import type { Row } from '../support/throughput';

export const title = 'Core commands, pipeline 64';
export const rows: readonly Row[] = CORE_ROWS;
