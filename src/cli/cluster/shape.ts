import { StartupError } from '../../base/errors';

const FLAG = /^--(shards|replicas)(?:[= ](.*))?$/is;
const LEAST = { shards: 1, replicas: 0 };

export interface Shape {
  readonly shards: number;
  /** For each shard. */
  readonly replicas: number;
}

/** Takes `--shards` and `--replicas` out of a server's arguments. */
export function takeShape(argv: readonly string[]): { shape: Partial<Shape>; settings: string[] } {
  const shape: { shards?: number; replicas?: number } = {};
  const settings: string[] = [];
  for (let i = 0; i < argv.length; i++) {
    const flag = FLAG.exec(argv[i]);
    if (!flag) {
      settings.push(argv[i]);
      continue;
    }
    const name = flag[1].toLowerCase() as keyof Shape;
    const count = flag[2] ?? argv[++i] ?? '';
    if (!/^\d+$/.test(count) || Number(count) < LEAST[name])
      throw new StartupError(`--${name}: expected a whole number from ${LEAST[name]} up`);
    shape[name] = Number(count);
  }
  return { shape, settings };
}
