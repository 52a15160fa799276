import { ManualClock } from '../base/time/manual-clock';
import type { Command } from '../engine/command';
import type { Engine } from '../engine/engine';
import { TimeTravel } from '../features/clock/time-travel';
import { Loading } from '../features/persistence/loading';
import { Snapshots } from '../features/persistence/snapshots';
import { Args } from '../resp/args';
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

export function takeSnapshot(engine: Engine): Snapshot {
  engine.keyspace.tick();
  return { rdb: engine.service(Snapshots).toBuffer(), now: engine.keyspace.now };
}

export async function restoreSnapshot(engine: Engine, snapshot: Snapshot | Buffer): Promise<void> {
  const { rdb, now } = Buffer.isBuffer(snapshot) ? { rdb: snapshot, now: undefined } : snapshot;
  if (!Buffer.isBuffer(rdb)) throw new TypeError('Expected a snapshot, or a Buffer with an RDB file');
  if (now !== undefined && engine.clock instanceof ManualClock) await engine.service(TimeTravel).set(now);
  const loading = engine.service(Loading);
  engine.turn(() => loading.install(loading.readNow(rdb)));
}
