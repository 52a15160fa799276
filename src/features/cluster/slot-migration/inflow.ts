import { Block } from '../../../base/bytes/block';
import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import { nextTurn } from '../../../base/time/slices';
import { type Client, Hold } from '../../../engine/client';
import { inTurn } from '../../../engine/shared/turns';
import type { Args } from '../../../resp/args';
import { RequestDecoder } from '../../../resp/decoder';
import { Marker } from '../../../resp/writer';
import { describeKey } from '../../../store/rdb/values';
import type { Host } from './host';

/**
 * Runs the commands that a migration's source sends, as a replica would: nothing is due for them, and they reach the
 * log and this node's own replicas. One that fails ends the attempt, since the data would differ from there on.
 */
export class Inflow {
  readonly client: Client;
  /** Since the last end mark. */
  appliedBytes = 0;
  /** Set by the command that ends a snapshot or a stream. */
  hasEnded = false;
  private readonly decoder = new RequestDecoder();
  private readonly input = new ByteBuffer();
  private failure: Error | undefined = undefined;

  constructor(private readonly engine: Host) {
    this.client = engine.openClient('primary');
  }

  /** Runs all that `read` gives, up to an end mark. */
  async run(read: () => Promise<Buffer>, onProgress?: () => void): Promise<void> {
    const { engine, input } = this;
    for (this.appliedBytes = 0, this.hasEnded = false; !this.hasEnded; ) {
      const chunk = await read();
      engine.stats.inputBytes += chunk.length;
      input.append(new Block(chunk), 0, chunk.length);
      await inTurn(engine, () => this.apply());
      if (this.hasEnded) return;
      onProgress?.();
      await nextTurn(engine.clock);
    }
  }

  close(): void {
    this.engine.closeClient(this.client);
    this.client.reply.release();
  }

  private apply(): void {
    const { engine, client, input } = this;
    this.setApplying(true);
    try {
      while (input.length > 0 && client.holds === 0) {
        const bytes =
          engine.pipeline.runBatch(client, this.decoder, input.block, input.start, input.end) - input.start;
        if (bytes === 0) break;
        input.consume(bytes);
        this.appliedBytes += bytes;
      }
    } finally {
      this.setApplying(false);
    }
    if (client.holds !== 0) throw this.failure ?? new Error('its commands cannot run now');
  }

  private setApplying(on: boolean): void {
    const { keyspace, dispatcher } = this.engine;
    keyspace.replaying = on;
    if (on) keyspace.access.enabled = true;
    dispatcher.requested.toggle(this.takeReply, on);
  }

  private readonly takeReply = (client: Client, args: Args): void => {
    const { block, length } = client.reply;
    if (length > 0 && block.getUint8(0) === Marker.Error) {
      // An error goes on to quote the command's arguments, which the server's log must not hold.
      const [error] = block.bytes.toString('utf8', 1, length).split(/[,\r]/);
      const command = client.lastCommand;
      const [key] = command?.accepts(args.count) ? command.findKeys(args) : [];
      const subject = key ? describeKey(args.key(key.index)) : 'a command';
      this.failure = new Error(`${subject} cannot be taken here: ${error}`);
      client.hold(Hold.Closing);
    }
    client.reply.truncate(0);
  };
}
