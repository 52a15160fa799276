import type { Client } from '../../engine/client';
import { MAX_REPLY_BYTES, type ReplyWriter } from '../../resp/writer';
import type { Host } from './host';

const CHANNEL = '__redis__:invalidate';
/** More than the framing of any one key or message. */
const FRAMING_BYTES = 64;

/** `reads` tracks every key that is read, `optin` and `optout` follow CLIENT CACHING, `bcast` follows prefixes. */
export type TrackingMode = 'reads' | 'optin' | 'optout' | 'bcast';

export interface TrackingOptions {
  readonly mode: TrackingMode;
  /** The id of the client that gets the invalidations, or 0 for this one. */
  readonly redirect: number;
  /** Whether its own writes go unreported. */
  readonly noLoop: boolean;
}

/** A client that keeps a cache. */
export class Tracker {
  readonly prefixes = new Set<string>();
  /** CLIENT CACHING applies to the next command. */
  hasCachingChoice = false;
  isRedirectBroken = false;

  constructor(
    private readonly engine: Host,
    readonly client: Client,
    public options: TrackingOptions,
  ) {}

  get cachesThisRead(): boolean {
    const { mode } = this.options;
    return mode === 'optin' ? this.hasCachingChoice : mode !== 'bcast' && !this.hasCachingChoice;
  }

  /** Whether to report a change by this client; expiry and eviction have none. */
  heeds(writer: Client | undefined): boolean {
    return !this.options.noLoop || writer !== this.client;
  }

  /** With no keys, everything is stale. */
  invalidate(keys?: readonly string[]): void {
    const { redirect } = this.options;
    const target = redirect === 0 ? this.client : this.engine.clients.get(redirect);
    if (!target) return this.reportBrokenRedirect();
    const isPush = target.reply.protocol === 3;
    if (!isPush && (redirect === 0 || target.subscriptionCount === 0)) return;

    const writer = writerFor(this.engine, target);
    const bytes = keys?.reduce((sum, key) => sum + key.length + FRAMING_BYTES, 0) ?? 0;
    if (writer.length + bytes + FRAMING_BYTES > MAX_REPLY_BYTES) return target.disconnect();
    const heading = isPush ? ['invalidate'] : ['message', CHANNEL];
    writer.push(heading.length + 1);
    for (const word of heading) writer.text(word);
    if (keys) writer.texts(keys);
    else writer.nil();
  }

  private reportBrokenRedirect(): void {
    this.isRedirectBroken = true;
    if (this.client.reply.protocol === 2) return;
    const writer = writerFor(this.engine, this.client);
    writer.push(2);
    writer.text('tracking-redir-broken');
    writer.integer(this.options.redirect);
  }
}

/** What goes stale before a client's command has begun, as by eviction, is reported ahead of its reply. */
function writerFor({ dispatcher }: Host, client: Client): ReplyWriter {
  return dispatcher.depth === 0 && client.mutedReplies === 0 ? client.reply : dispatcher.pushesTo(client);
}
