import * as runner from 'node:test';
import { server } from 'mayflydb/node-test';
import app from './app.cjs';
import suite from './suite.cjs';

suite(runner, server, app);
