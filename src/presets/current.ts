// What a test gets from `mayflydb/jest`, or from requiring `mayflydb/node-test`.

import type { MayflyServer } from '../embed/api';
import { presetServer } from './slot';

const found = presetServer();
if (!found) throw new Error('No server was started for this file: run node with --import mayflydb/node-test');

/** This test file's server. */
export const server: MayflyServer = found;
