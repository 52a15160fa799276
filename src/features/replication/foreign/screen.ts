// Redis and Valkey go on after a command of their primary's that they do not know, and so differ from it without a
// word. So the stream is read over on its way to them, and they are cut off before such a command. Reading the bytes
// serves alike for new writes, for the backlog, and for a stream that is only passed on.

import { Block } from '../../../base/bytes/block';
import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import type { Client } from '../../../engine/client';
import { commandMeantBy } from '../../../engine/shared/requests';
import { Args } from '../../../resp/args';
import { INCOMPLETE, RequestDecoder } from '../../../resp/decoder';
import type { Host } from '../host';
import { ReleaseAbilities } from './abilities';
import type { Release } from './release';

const MAX_IDLE_BUFFER_BYTES = 4 * 1024 * 1024;

export class Screen {
  private readonly input = new ByteBuffer();
  private readonly decoder = new RequestDecoder();
  private readonly args = new Args();
  private readonly abilities: ReleaseAbilities;

  constructor(
    private readonly engine: Host,
    private readonly client: Client,
    private readonly release: Release,
  ) {
    this.abilities = new ReleaseAbilities(release);
  }

  /**
   * Takes the next bytes, and returns why the replica must not get them, if so. A command is judged once its last
   * byte is here, without which the replica does nothing with it.
   */
  objectionTo(chunks: readonly Buffer[]): string | undefined {
    const { engine, client, input, args } = this;
    for (const chunk of chunks) input.append(new Block(chunk), 0, chunk.length);
    while (input.length > 0) {
      const end = this.decoder.decode(input.block, input.start, input.end, args);
      if (end === INCOMPLETE) break;
      input.consume(end - input.start);
      const command =
        args.count > 0 && (engine.registry.resolve(args) ?? commandMeantBy(engine, client, args));
      const need = command && this.abilities.unmetNeedOf(command, args);
      if (need) return this.release.explain(need);
    }
    input.trim(MAX_IDLE_BUFFER_BYTES);
    return undefined;
  }
}
