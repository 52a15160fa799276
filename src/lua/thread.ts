import type { Site } from './errors';
import { type Frame, NO_VALUES, Opaque, type Results } from './values';

declare module './values' {
  interface Containers {
    thread: Thread;
  }
}

/** A stack of calls: a script's own, or a coroutine's. */
export class Thread extends Opaque {
  readonly typeName = 'thread';
  status: 'suspended' | 'running' | 'normal' | 'dead' = 'suspended';
  readonly frames: Frame[] = [];
  /** Where each frame was called from. */
  readonly sites: Site[] = [];
  /** What goes into the thread when it next runs, or what it has yielded or returned. */
  transfer: Results = NO_VALUES;
  /** How many of its calls a library function or an operator made. A coroutine cannot yield across those. */
  boundaries = 0;

  push(frame: Frame, site: Site): void {
    this.frames.push(frame);
    this.sites.push(site);
  }

  pop(): void {
    this.frames.pop();
    this.sites.pop();
  }
}
