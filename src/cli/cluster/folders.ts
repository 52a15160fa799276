// Each node keeps its data and its nodes.conf in a folder of its own, whose name gives its first place in the cluster.

import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StartupError } from '../../base/errors';
import { Random } from '../../base/random';
import { layout } from '../../embed/cluster';
import { describeSystemError } from '../../engine/settings/lines';
import type { ServerConfig } from '../../server';
import type { Shape } from './shape';

const FOLDER = /^shard-(\d+)-node-(\d+)$/;
const DEFAULT_SHAPE: Shape = { shards: 3, replicas: 0 };
/** Each is a process, with a link to each other. */
const MAX_NODES = 200;

/** In the order of `layOut`. */
export function namesFor({ shards, replicas }: Shape): string[] {
  const nameOf = (i: number): string => `shard-${(i % shards) + 1}-node-${Math.floor(i / shards) + 1}`;
  return Array.from({ length: shards * (1 + replicas) }, (_, i) => nameOf(i));
}

/** Returns the shape of the cluster in `dir`, after making one if there is none. */
export function openFolders(config: ServerConfig, wanted: Partial<Shape>): Shape {
  const found = shapeIn(config.get('dir'));
  const shape = { ...DEFAULT_SHAPE, ...found, ...wanted };
  if (shape.shards * (1 + shape.replicas) > MAX_NODES)
    throw new StartupError(`One command runs ${MAX_NODES} nodes at most`);
  if (found) checkFolders(config, found, shape);
  else makeFolders(config, shape);
  return shape;
}

function shapeIn(dir: string): Shape | undefined {
  const places = readdirSync(dir).flatMap((name) =>
    FOLDER.test(name) ? [FOLDER.exec(name) as string[]] : [],
  );
  const highest = (group: number): number => Math.max(...places.map((it) => Number(it[group])));
  return places.length > 0 ? { shards: highest(1), replicas: highest(2) - 1 } : undefined;
}

function nodesFileOf(config: ServerConfig, name: string): string {
  return join(config.locate(name), config.get('cluster-config-file'));
}

function checkFolders(config: ServerConfig, found: Shape, wanted: Shape): void {
  if (found.shards !== wanted.shards || found.replicas !== wanted.replicas) {
    throw new StartupError(
      `${config.get('dir')} has a cluster of --shards ${found.shards} --replicas ${found.replicas}: for another, use another --dir`,
    );
  }
  const missing = namesFor(found)
    .map((name) => nodesFileOf(config, name))
    .find((path) => !existsSync(path));
  if (missing) throw new StartupError(`${missing} is missing: put it back, or start anew in another --dir`);
}

function makeFolders(config: ServerConfig, shape: Shape): void {
  const seats = layout().layOut(shape.shards, shape.replicas, '', new Random());
  for (const [i, name] of namesFor(shape).entries()) {
    try {
      mkdirSync(config.locate(name));
      writeFileSync(nodesFileOf(config, name), `${seats[i].nodesFile}\n`, { flush: true });
    } catch (error) {
      throw new StartupError(`Cannot make ${nodesFileOf(config, name)}: ${describeSystemError(error)}`);
    }
  }
}
