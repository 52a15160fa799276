// Gathers the short reads of one round of the event loop, and then serves them one after another.
//
// Each call into the kernel pushes the server's code out of the CPU's caches, and a lone request has no others whose
// cache misses could overlap its own. Served together, requests from many connections cost what a pipeline's do.

import type { Block } from '../../base/bytes/block';
import { ByteBuffer } from '../../base/bytes/byte-buffer';
import type { Client } from '../../engine/client';
import type { Host } from './host';

/** A longer read is likely to be a pipeline, which gains nothing by waiting. */
const MAX_GATHERED_READ_BYTES = 512;
const MAX_GATHERED_READS = 64;

export interface Reader {
  readonly client: Client;
  /** Bytes received but not yet run. */
  readonly inputBytes: number;
  /** The bytes are free for reuse on return. */
  receive(block: Block, start: number, end: number): void;
}

export class Intake {
  private readonly gathered = new ByteBuffer();
  private readonly readers: Reader[] = [];
  /** Where each read starts in `gathered`, and the last one ends. */
  private readonly bounds = new Int32Array(MAX_GATHERED_READS + 1);

  constructor(private readonly engine: Host) {
    engine.outbox.roundEnding.add(this.serve);
  }

  /** Takes a read from the start of the block. Reads are served in the order that they came. */
  take(reader: Reader, block: Block, length: number): void {
    const { readers, bounds } = this;
    const waits = this.engine.outbox.joinRound(reader.client);
    // Input that follows an incomplete frame may have gone straight to its reader.
    if (!waits || length > MAX_GATHERED_READ_BYTES || reader.inputBytes > 0) {
      this.serve();
      return reader.receive(block, 0, length);
    }
    this.gathered.append(block, 0, length);
    bounds[readers.push(reader)] = this.gathered.end;
    if (readers.length === MAX_GATHERED_READS) this.serve();
  }

  readonly serve = (): void => {
    const { readers, bounds, gathered } = this;
    if (readers.length > 1)
      this.engine.pipeline.warmAhead(readers[0].client.db, gathered.block, bounds, readers.length);
    for (let i = 0; i < readers.length; i++) readers[i].receive(gathered.block, bounds[i], bounds[i + 1]);
    gathered.consume(gathered.length);
    // Setting a length is a slow call.
    while (readers.pop());
  };
}
