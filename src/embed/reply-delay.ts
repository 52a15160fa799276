import { Slice } from '../base/bytes/slice';
import { clearTimeout, setTimeout } from '../base/time/real-time';
import { type Client, Hold } from '../engine/client';
import type { Engine } from '../engine/engine';
import { isApp } from './caller';

/** One client's replies on their way out. */
class Lane {
  readonly held: { readonly bytes: Slice; readonly dueMs: number }[] = [];
  /** How much at the front of the client's `reply` has served its delay, and only waits for the peer. */
  releasedBytes = 0;
  timer: NodeJS.Timeout | undefined;
}

/** A slow network: takes replies out of the outbox, and puts them back later, in order. */
export class ReplyDelay {
  private readonly lanes = new Map<Client, Lane>();
  private delayMs = 0;

  constructor(private readonly engine: Engine) {
    engine.hooks.closed.add((client) => {
      clearTimeout(this.lanes.get(client)?.timer);
      this.lanes.delete(client);
    });
  }

  /** With 0, all that is held leaves now. */
  set(delayMs: number): void {
    this.delayMs = delayMs;
    this.engine.outbox.divert = delayMs > 0 ? (client) => this.hold(client) : undefined;
    if (delayMs > 0) return;
    for (const [client, lane] of this.lanes) this.release(client, lane, Infinity);
    this.lanes.clear();
  }

  private hold(client: Client): void {
    if (client.isClosed || !isApp(client)) return client.link?.flush();
    const lane = this.lanes.get(client) ?? new Lane();
    this.lanes.set(client, lane);
    this.release(client, lane, this.engine.clock.elapsedMs());
  }

  /** Takes what is new in the client's `reply`, and sends what is due by the time. */
  private release(client: Client, lane: Lane, timeMs: number): void {
    const { reply } = client;
    const { held, releasedBytes } = lane;
    const nowMs = this.engine.clock.elapsedMs();
    if (reply.length > releasedBytes) {
      const bytes = new Slice(reply.block, releasedBytes, reply.length - releasedBytes).copy();
      held.push({ bytes, dueMs: nowMs + this.delayMs });
      reply.truncate(releasedBytes);
    }
    const firstEarly = held.findIndex(({ dueMs }) => dueMs > timeMs);
    for (const { bytes } of held.splice(0, firstEarly < 0 ? held.length : firstEarly)) {
      reply.raw(bytes.block, bytes.start, bytes.length);
    }
    // A flush would end a closing connection before its last replies.
    if (held.length === 0 || !(client.holds & Hold.Closing)) client.link?.flush();
    lane.releasedBytes = reply.length;
    clearTimeout(lane.timer);
    if (held.length > 0)
      lane.timer = setTimeout(() => this.engine.outbox.flush(client), held[0].dueMs - nowMs);
  }
}
