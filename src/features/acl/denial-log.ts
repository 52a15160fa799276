import type { Client } from '../../engine/client';
import type { ClientListOffer } from '../offers/client-list';
import type { Host } from './host';
import { Reason } from './selector';

/** A denial joins an entry like it that is this recent, and among this many of the newest. */
const GROUPING_MS = 60_000;
const GROUPING_ENTRIES = 10;

export interface LoggedDenial {
  readonly id: number;
  readonly reason: Reason;
  readonly context: 'toplevel' | 'multi' | 'lua';
  /** The command, database, key or channel. */
  readonly object: string;
  readonly userName: string;
  readonly clientInfo: string;
  readonly count: number;
  readonly createdAt: number;
  readonly updatedAt: number;
}

/** ACL LOG's entries, and INFO's counts of denials. */
export class DenialLog {
  /** Newest first. */
  entries: LoggedDenial[] = [];
  private readonly counts = new Map<Reason, number>();
  private nextId = 0;

  constructor(
    private readonly engine: Host,
    private readonly clientList: ClientListOffer,
  ) {}

  get info(): Record<string, number> {
    return {
      acl_access_denied_auth: this.count(Reason.Auth),
      acl_access_denied_cmd: this.count(Reason.Command),
      acl_access_denied_key: this.count(Reason.Key),
      acl_access_denied_channel: this.count(Reason.Channel),
      acl_access_denied_tls_cert: this.count(Reason.Certificate),
      acl_access_denied_db: this.count(Reason.Database),
    };
  }

  resetCounts(): void {
    this.counts.clear();
  }

  add(client: Client, reason: Reason, object: string, userName: string): void {
    const { entries } = this;
    const { now } = this.engine.keyspace;
    const context = client.kind === 'script' ? 'lua' : client.transaction ? 'multi' : 'toplevel';
    const isAlike = (it: LoggedDenial): boolean =>
      it.reason === reason &&
      it.context === context &&
      it.object === object &&
      it.userName === userName &&
      now - it.updatedAt <= GROUPING_MS;
    const at = entries.slice(0, GROUPING_ENTRIES).findIndex(isAlike);
    const { id, count, createdAt } =
      at < 0 ? { id: this.nextId++, count: 0, createdAt: now } : entries.splice(at, 1)[0];
    const clientInfo = this.clientList.describe(client.caller);
    entries.unshift({
      id,
      reason,
      context,
      object,
      userName,
      clientInfo,
      count: count + 1,
      createdAt,
      updatedAt: now,
    });
    entries.splice(this.engine.config.get('acllog-max-len'));
    this.counts.set(reason, this.count(reason) + 1);
  }

  private count(reason: Reason): number {
    return this.counts.get(reason) ?? 0;
  }
}
