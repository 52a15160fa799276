import type { Engine } from '../engine/engine';
import { Args } from '../resp/args';

/** Through the commands themselves, so that watchers, the log and replicas hear of it. */
export function deleteEverything(engine: Engine): void {
  const client = engine.openClient('log');
  engine.turn(() => {
    for (const words of [['FLUSHALL'], ['FUNCTION', 'FLUSH']]) {
      const args = Args.of(words);
      const command = engine.registry.resolve(args);
      if (command) engine.dispatcher.call(client, command, args);
    }
  });
  client.reply.release();
}
