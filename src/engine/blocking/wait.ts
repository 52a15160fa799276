import type { Slice } from '../../base/bytes/slice';
import type { Timer } from '../../base/time/clock';
import type { Args } from '../../resp/args';
import type { ValueType } from '../../store/entries/value-type';
import type { Signature } from '../commands/signature';
import type { KeyGroup } from './key-groups';

export interface WaitOptions {
  /** Clock time at which to give up; Infinity for never. */
  readonly until: number;
  /** Writes the reply for a timeout. The default is a nil array. */
  readonly onTimeout?: () => void;
  /** Called however the wait ends. */
  readonly onEnd?: () => void;
}

export interface KeyWaitOptions extends WaitOptions {
  readonly keys: readonly Slice[];
  readonly type: ValueType;
  /** Also run the command again when a key is deleted or changes type. */
  readonly wakeOnLoss?: boolean;
  /** Also run it again at this clock time, which may be Infinity. Each run that finds nothing gives its own. */
  readonly retryAt?: number;
}

export class Wait<Waiter> {
  /** When it times out. */
  until = Infinity;
  timer: Timer | undefined;
  retryTimer: Timer | undefined;
  groups: KeyGroup<Wait<Waiter>>[] = [];
  /** Whether the latest run of its command found nothing. Such a run is not counted as a call. */
  isUnserved = false;
  /** What those runs took. */
  spentMs = 0;
  /** What it takes of the heap's allowance. */
  heapBytes = 0;

  constructor(
    readonly client: Waiter,
    readonly options: WaitOptions & Partial<KeyWaitOptions>,
    readonly request?: { readonly command: Signature; readonly args: Args },
  ) {}
}
