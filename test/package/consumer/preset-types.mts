import type { MayflyServer, PresetOptions } from 'mayflydb';
import { Redis } from 'mayflydb/ioredis';
import { server as forJest } from 'mayflydb/jest';
import { server as forNode } from 'mayflydb/node-test';
import { server as forVitest } from 'mayflydb/vitest';

export const servers: MayflyServer[] = [forJest, forNode, forVitest];
export const untyped: string[] = [
  // @ts-expect-error: a number.
  forJest.port,
  // @ts-expect-error: a number.
  forNode.port,
  // @ts-expect-error: a number.
  forVitest.port,
];
export const options: PresetOptions = { clock: 'fake', rollback: false, appendonly: 'no' };
export const value: Promise<string | null> = new Redis({ data: { a: 1 } }).get('a');
