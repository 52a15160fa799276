import { ManualClock } from '../base/time/manual-clock';
import type { Command } from '../engine/command';
import type { Engine } from '../engine/engine';
import { Args } from '../resp/args';
import type { Server } from '../server';
import type { Snapshot } from './api';

/** Through the commands themselves, so that watchers, the log and replicas hear of it. */
export function deleteEverything(engine: Engine): void {
  const client = engine.openClient('log');
  engine.turn(() => {
    for (const words of [['FLUSHALL'], ['FUNCTION', 'FLUSH']]) {
      const args = Args.of(words);
      engine.dispatcher.call(client, engine.registry.resolve(args) as Command, args);
    }
  });
  client.reply.release();
}

export function takeSnapshot({ engine, persistence }: Server): Snapshot {
  engine.keyspace.tick();
  return { rdb: persistence.snapshots.toBuffer(), now: engine.keyspace.now };
}

export async function restoreSnapshot(
  { engine, persistence, timeTravel }: Server,
  snapshot: Snapshot | Buffer,
): Promise<void> {
  const { rdb, now } = Buffer.isBuffer(snapshot) ? { rdb: snapshot, now: undefined } : snapshot;
  if (!Buffer.isBuffer(rdb)) throw new TypeError('Expected a snapshot, or a Buffer with an RDB file');
  if (now !== undefined && engine.clock instanceof ManualClock && now !== engine.clock.now())
    await timeTravel.set(now);
  const { loading } = persistence;
  engine.turn(() => loading.install(loading.readNow(rdb)));
}
