import type { Structure } from '../../../engine/shared/structured-reply';
import type { SlotRanges } from './slot-ranges';

export type Operation = 'import' | 'migrate';

/** Redis's names. Those of an import come first, then those of its source. */
export type TaskState =
  | 'none'
  | 'connecting'
  | 'send-handshake'
  | 'send-syncslots'
  | 'init-rdbchannel'
  | 'accumulate-buffer'
  | 'streaming-buffer'
  | 'wait-stream-eof'
  | 'takeover'
  | 'wait-rdbchannel'
  | 'wait-bgsave-start'
  | 'send-bulk-and-stream'
  | 'send-stream'
  | 'stream-eof'
  | 'completed'
  | 'failed'
  | 'canceled';

const NOT_YET = -1;

/** One atomic migration, as one of its two nodes sees it. It may take several attempts. */
export class Task {
  state: TaskState = 'none';
  /** Of the connection that carries the snapshot. */
  snapshotState: 'none' | 'connecting' | 'rdbchannel-transfer' | 'completed' = 'none';
  /** A byte string. */
  lastError = '';
  /** Set at the source, if no attempt can succeed: what the destination is told when it tries again. */
  refusal: string | undefined = undefined;
  retries = 0;
  /** Unix milliseconds. */
  startedAt: number = NOT_YET;
  pausedAt: number = NOT_YET;
  endedAt: number = NOT_YET;

  constructor(
    readonly id: string,
    readonly operation: Operation,
    readonly ranges: SlotRanges,
    /** The IDs of nodes. The source is another after its failover. */
    public sourceId: string,
    readonly destinationId: string,
    readonly createdAt: number,
  ) {}

  get slots(): ReadonlySet<number> {
    return this.ranges.slots;
  }

  get status(): Structure {
    const hasPaused = this.operation === 'migrate' && this.state === 'completed';
    return {
      id: this.id,
      slots: String(this.ranges),
      source: this.sourceId,
      dest: this.destinationId,
      operation: this.operation,
      state: this.state,
      last_error: this.lastError,
      retries: this.retries,
      create_time: this.createdAt,
      start_time: this.startedAt,
      end_time: this.endedAt,
      write_pause_ms: hasPaused ? this.endedAt - this.pausedAt : 0,
    };
  }
}

/** One try at a task. */
export interface Attempt {
  /** Called ten times a second, in a turn. */
  tick(): void;
  /** Closes its connections, and does nothing more. */
  end(): void;
}

/** An attempt's way to say that it has failed, in a turn and outside any other work. The reason is a byte string. */
export type Fail = (reason: string) => void;
