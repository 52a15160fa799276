import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import type { EffectSink } from '../../../engine/effects/effects';
import { Args } from '../../../resp/args';
import { INCOMPLETE, RequestDecoder } from '../../../resp/decoder';
import type { Abilities } from '../../offers/replication';
import { SEVERAL_SLOTS } from '../routing/request-slots';
import { slotOf } from '../slots';
import type { Context } from './host';

/** A write that the destination cannot take. */
export class UnfitWrite extends Error {}

/**
 * Picks the writes to some slots out of those that replicas get, and sends them to a migration's destination. They go
 * without MULTI and EXEC: nobody reads there before the last has arrived.
 */
export class Outflow {
  sentBytes = 0;
  private readonly input = new ByteBuffer();
  private readonly decoder = new RequestDecoder();
  private readonly args = new Args();

  /** `onError` is called in the middle of other work. */
  constructor(
    private readonly context: Context,
    private readonly client: Client,
    private readonly abilities: Abilities | undefined,
    private readonly isStreamed: (slot: number) => boolean,
    private readonly onError: (error: unknown) => void,
  ) {
    this.listen(true);
  }

  end(): void {
    this.listen(false);
  }

  private listen(isOn: boolean): void {
    const { replicas } = this.context.engine.effects;
    replicas.toggleSink(this.take, isOn);
    replicas.broken.toggle(this.reportGap, isOn);
  }

  private readonly reportGap = (): void => this.onError(new Error('a write could not be passed on'));

  private readonly take: EffectSink = (block, start, length) => {
    const { input, args } = this;
    try {
      input.append(block, start, length);
      while (input.length > 0) {
        const end = this.decoder.decode(input.block, input.start, input.end, args);
        if (end === INCOMPLETE) return;
        if (this.isWanted(this.context.engine.registry.resolve(args) as Command))
          this.send(end - input.start);
        input.consume(end - input.start);
      }
    } catch (error) {
      this.onError(error);
    }
  };

  private isWanted(command: Command): boolean {
    const { args } = this;
    if (command.flags & Flag.PubSub) return false;
    const slot = this.context.routing.requests.slotOf(this.client, command, args);
    if (
      slot === SEVERAL_SLOTS &&
      command.findKeys(args).some(({ index }) => this.isStreamed(slotOf(args.key(index))))
    )
      throw new Error(`${command.word} wrote to several slots at once`);
    if (!this.isStreamed(slot)) return false;
    const need = this.abilities?.unmetNeedOf(command, args);
    if (need) throw new UnfitWrite(need);
    return true;
  }

  private send(bytes: number): void {
    this.context.engine.dispatcher.pushesTo(this.client).raw(this.input.block, this.input.start, bytes);
    this.sentBytes += bytes;
  }
}
