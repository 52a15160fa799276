import type { Link } from '../../engine/clients/link';
import { encodeRequests } from '../../resp/client';
import type { LogProgress } from '../offers/persistence';
import type { History } from './history';

/** Tells a primary how much of its stream is applied here, and how much of that is synced to the log. */
export class Reporter {
  private syncedOffset = -1;
  /** A point of the stream, and the position in the log that must be on disk for it to be. */
  private awaited: { readonly offset: number; readonly position: number } | undefined = undefined;
  private isDue = false;

  constructor(
    private readonly log: LogProgress,
    private readonly history: History,
    private readonly link: Link,
  ) {
    this.log.advanced.toggle(this.logAdvanced, true);
  }

  /** Reports once the commands that are being applied have been counted. */
  send(): void {
    if (this.isDue) return;
    this.isDue = true;
    queueMicrotask(() => {
      // Like a reply, a report does not overtake the log.
      this.log.commit();
      this.isDue = false;
      this.followLog();
      const synced = this.log.isOn ? ['FACK', this.syncedOffset] : [];
      this.link.send([encodeRequests([['REPLCONF', 'ACK', this.history.offset, ...synced]])], () => {});
    });
  }

  stop(): void {
    this.log.advanced.toggle(this.logAdvanced, false);
  }

  private readonly logAdvanced = (): void => {
    const before = this.syncedOffset;
    this.followLog();
    if (this.syncedOffset > before) this.send();
  };

  private followLog(): void {
    const { log, awaited } = this;
    const present = { offset: this.history.offset, position: log.position };
    const reached = [present, awaited].find((point) => point && log.isDurable(point.position));
    if (reached) this.syncedOffset = reached.offset;
    if (reached || !awaited) this.awaited = present;
  }
}
