import type { Block } from '../../base/bytes/block';
import { EntryFlag, entryBytes, MS_WEIGHT, naturalBytes, writeNatural, writeSizes } from './entry-format';
import { ID_BYTES, type StreamId } from './id';
import { frameBytes, integerBytes, wideIdBytes } from './listpack-size';
import type { Pairs } from './pairs';

/** With this many since the node's first ID, a head would not be a safe number. */
const WIDE_MS = 2 ** 53 / MS_WEIGHT;

/** An entry, measured for the node that starts at an ID. */
export class NewEntry {
  readonly bytes: number;
  readonly listpackBytes: number;
  private readonly head: number;
  private readonly sequence: number;

  constructor(
    readonly id: StreamId,
    private readonly pairs: Pairs,
    nodeId: StreamId,
    hasOwnFields: boolean,
  ) {
    const ms = id.msSince(nodeId);
    const sequence = id.roundedSequence;
    const sequenceChange = sequence - nodeId.roundedSequence;
    const isWide = ms >= WIDE_MS || id.hasWideSequence || nodeId.hasWideSequence;
    this.head = (isWide ? EntryFlag.WideId : ms * MS_WEIGHT) + (hasOwnFields ? EntryFlag.OwnFields : 0);
    this.sequence = ms === 0 ? sequenceChange : sequence;
    this.bytes = entryBytes(
      naturalBytes(this.head) +
        (isWide ? ID_BYTES : naturalBytes(this.sequence)) +
        (hasOwnFields ? pairs.fieldBytes : 0) +
        pairs.valueBytes,
    );
    this.listpackBytes =
      frameBytes(pairs.count, hasOwnFields) +
      (isWide ? wideIdBytes(id, nodeId) : integerBytes(ms) + integerBytes(sequenceChange)) +
      (hasOwnFields ? pairs.fieldListpackBytes : 0) +
      pairs.valueListpackBytes;
  }

  write(block: Block, start: number): void {
    const { head } = this;
    let at = writeNatural(block, writeSizes(block, start, this.bytes), head);
    if (head & EntryFlag.WideId) {
      this.id.write(block, at);
      at += ID_BYTES;
    } else {
      at = writeNatural(block, at, this.sequence);
    }
    this.pairs.writeValues(block, at, (head & EntryFlag.OwnFields) !== 0);
  }
}
