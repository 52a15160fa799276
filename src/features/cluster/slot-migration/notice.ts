// What a primary tells its replicas of its migration, so that one of them can clear up if it has to take over half way.

import { ReplyError } from '../../../base/errors';
import { Target } from '../../../engine/effects/effects';
import type { SnapshotOptions } from '../../../store/rdb/records';
import type { Context } from './host';
import { SlotRanges } from './slot-ranges';
import type { Task } from './task';

const AUX_FIELD = 'cluster-asm-task';

/** The slots that may have keys here which are another shard's. Undefined if the text is no notice. */
function doubtfulSlotsIn(text: string): number[] | undefined {
  const [, , , operation, state, rangesText = ''] = text.split(':');
  const ranges = SlotRanges.parse(rangesText);
  // A replica may hear of a finished import before it hears of the claim.
  return ranges && (operation === 'import' && state === 'completed' ? [] : [...ranges.slots]);
}

export class Notice {
  /** "id:source:destination:operation:state:ranges", or empty once nothing is left to clear up. */
  private text = '';

  constructor(private readonly context: Context) {}

  /** Does nothing on a replica. */
  give({ id, sourceId, destinationId, operation, state, ranges }: Task): void {
    this.send([id, sourceId, destinationId, operation, state, ranges].join(':'));
  }

  withdraw(): void {
    if (this.text !== '') this.send('');
  }

  take(text: string): void {
    if (text !== '' && !doubtfulSlotsIn(text))
      throw new ReplyError(`ERR Failed to handle master task: ${text}`);
    this.text = text;
  }

  /** For a replica that has become the primary. */
  clearUp(): void {
    this.context.routing.trimStrays(doubtfulSlotsIn(this.text) ?? []);
  }

  save(): Partial<SnapshotOptions> {
    return this.text === '' ? {} : { aux: { [AUX_FIELD]: this.text } };
  }

  restore(aux: ReadonlyMap<string, string>): void {
    // What FUNCTION RESTORE brings has no fields at all.
    if (this.isReplica && aux.size > 0) this.text = aux.get(AUX_FIELD) ?? '';
  }

  private get isReplica(): boolean {
    return this.context.routing.member.topology.myself.isReplica;
  }

  private send(text: string): void {
    if (this.isReplica) return;
    const { effects } = this.context.engine;
    this.text = text;
    effects.only(Target.Replicas, () =>
      effects.emit(undefined, 'CLUSTER', 'SYNCSLOTS', 'CONF', 'ASM-TASK', text),
    );
  }
}
