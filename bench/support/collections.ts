// Lists and sets to measure: many of ten elements, or one of a million.

import { fill, padded } from './load';
import type { RunningServer } from './servers';
import type { Dataset, Row } from './throughput';

export const SMALL_KEYS = 100_000;
export const SMALL_SIZE = 10;
export const LARGE_SIZE = 1_000_000;
/** For redis-benchmark: any of the small collections. */
export const SMALL_KEY = 'c:__rand_int__';
export const LARGE_KEY: string = `c:${padded(0)}`;

type Element = (index: number) => string | number;

export const named = (index: number): string => `m:${padded(index)}`;

/** Adds `count` elements in all, `size` to each key. */
export function fillCollections(
  server: RunningServer,
  command: string,
  size: number,
  count: number,
  element: Element,
): Promise<void> {
  return fill(server, count / SMALL_SIZE, (batch) => [
    command,
    `c:${padded(Math.floor((batch * SMALL_SIZE) / size))}`,
    ...Array.from({ length: SMALL_SIZE }, (_, i) => element((batch * SMALL_SIZE + i) % size)),
  ]);
}

export type RowMaker = (name: string, command: Row['command'], requests?: number) => Row;

/** Makes rows that share collections of this size, filled by this command. */
export function rowsOn(filler: string, size: number, label: string, element: Element = named): RowMaker {
  const data: Dataset = { load: (server) => fillCollections(server, filler, size, LARGE_SIZE, element) };
  const keyspace = size === SMALL_SIZE ? SMALL_KEYS : LARGE_SIZE;
  return (name, command, requests) => ({
    name: `${name}, ${label}`,
    data,
    keyspace,
    command,
    requests,
  });
}
