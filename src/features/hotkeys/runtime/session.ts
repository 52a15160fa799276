import type { Timer } from '../../../base/time/clock';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import type { Fields } from '../../../engine/modules/declaration';
import type { Structure } from '../../../engine/shared/structured-reply';
import { wireBytesOf } from '../../../engine/shared/wire-bytes';
import type { Args } from '../../../resp/args';
import type { ClusterOffer } from '../../offers/cluster';
import type { Host } from '../host';
import { Heaviest } from './heaviest';
import type { Plan } from './plan';

/** Its own time is told from one call in this many. */
const OWN_TIME_INTERVAL = 64;

class Cost {
  micros = 0;
  bytes = 0;

  add(micros: number, bytes: number): void {
    this.micros += micros;
    this.bytes += bytes;
  }
}

/** Each run of slots as its first and last, or as its only one. */
function rangesOf(slotCount: number, has: (slot: number) => boolean): number[][] {
  const ranges: number[][] = [];
  for (let slot = 0; slot < slotCount; slot++) {
    if (!has(slot)) continue;
    const range = ranges.at(-1);
    if (range?.at(-1) === slot - 1) range[1] = slot;
    else ranges.push([slot]);
  }
  return ranges;
}

/** One search for hot keys. A script's cost goes to the keys that it declares, and a transaction's to each command's. */
export class Session {
  private readonly byTime: Heaviest | undefined;
  private readonly byTraffic: Heaviest | undefined;
  private readonly ofAll = new Cost();
  private readonly ofSlots = new Cost();
  private readonly ofSamples = new Cost();
  private readonly startedAt: number;
  private endedAt: number | undefined = undefined;
  private readonly cpuAtStart = process.cpuUsage();
  private readonly timer: Timer | undefined;
  /** What its own bookkeeping has taken. */
  private ownMs = 0;
  private calls = 0;
  /** When the running command began, and where its reply does. */
  private callStartMs = 0;
  private replyStart = 0;

  constructor(
    private readonly engine: Host,
    private readonly cluster: ClusterOffer,
    private readonly plan: Plan,
  ) {
    this.byTime = plan.metrics.has('CPU') ? new Heaviest() : undefined;
    this.byTraffic = plan.metrics.has('NET') ? new Heaviest() : undefined;
    this.startedAt = engine.keyspace.now;
    if (plan.durationMs !== Infinity)
      this.timer = engine.clock.at(this.startedAt + plan.durationMs, () => engine.turn(() => this.end()));
    this.listen(true);
  }

  get isActive(): boolean {
    return this.endedAt === undefined;
  }

  get info(): Fields {
    return {
      'hotkeys-tracking-active': Number(this.isActive),
      'hotkeys-cmd-cpu-time': Math.floor(this.ownMs),
    };
  }

  end(): void {
    this.endedAt ??= this.engine.keyspace.now;
    this.timer?.cancel();
    this.listen(false);
  }

  report(): Structure {
    const { byTime, byTraffic, ofAll, cluster } = this;
    const { slots, sampleRatio, keyCount } = this.plan;
    const ofSlots = slots && this.ofSlots;
    const ofSamples = slots && sampleRatio > 1 ? this.ofSamples : undefined;
    const cpu = byTime && process.cpuUsage(this.cpuAtStart);
    return {
      'tracking-active': Number(this.isActive),
      'sample-ratio': sampleRatio,
      'selected-slots': rangesOf(cluster.slotCount, (slot) => slots?.has(slot) ?? cluster.serves(slot)),
      'sampled-commands-selected-slots-us': ofSamples && Math.ceil(ofSamples.micros),
      'all-commands-selected-slots-us': ofSlots && Math.ceil(ofSlots.micros),
      'all-commands-all-slots-us': Math.ceil(ofAll.micros),
      'net-bytes-sampled-commands-selected-slots': ofSamples?.bytes,
      'net-bytes-all-commands-selected-slots': ofSlots?.bytes,
      'net-bytes-all-commands-all-slots': ofAll.bytes,
      'collection-start-time-unix-ms': this.startedAt,
      'collection-duration-ms': (this.endedAt ?? this.engine.keyspace.now) - this.startedAt,
      'total-cpu-time-user-ms': cpu && Math.floor(cpu.user / 1000),
      'total-cpu-time-sys-ms': cpu && Math.floor(cpu.system / 1000),
      'total-net-bytes': byTraffic?.total,
      'by-cpu-time-us': byTime?.top(keyCount),
      'by-net-bytes': byTraffic?.top(keyCount),
    };
  }

  private listen(isOn: boolean): void {
    const { calling, called } = this.engine.dispatcher;
    calling.toggle(this.calling, isOn);
    called.toggle(this.called, isOn);
  }

  private readonly calling = (client: Client): void => {
    if (client.kind === 'script') return;
    this.replyStart = client.reply.length;
    this.callStartMs = this.engine.clock.elapsedMs();
  };

  private readonly called = (client: Client, command: Command, args: Args): void => {
    // A command that waits for keys counts when it is served. A shard channel is routed as a key, but is none.
    if (client.kind === 'script' || client.wait?.isUnserved || command.flags & Flag.PubSub) return;
    const { clock, suspension } = this.engine;
    if (client === suspension.client)
      return suspension.andThen(this.called.bind(this, client, command, args.copy()));
    const endMs = clock.elapsedMs();
    const bytes = wireBytesOf(args) + client.reply.length - this.replyStart;
    this.charge(command, args, (endMs - this.callStartMs) * 1000, bytes);
    if (++this.calls % OWN_TIME_INTERVAL === 0) this.ownMs += (clock.elapsedMs() - endMs) * OWN_TIME_INTERVAL;
  };

  private charge(command: Command, args: Args, micros: number, bytes: number): void {
    const { slots, sampleRatio } = this.plan;
    const keys = command.findKeys(args);
    if (keys.length === 0) return;
    this.ofAll.add(micros, bytes);
    if (slots && !slots.has(this.cluster.slotOf(args.key(keys[0].index)))) return;
    this.ofSlots.add(micros, bytes);
    if (sampleRatio > 1 && this.engine.random.below(sampleRatio) !== 0) return;
    this.ofSamples.add(micros, bytes);
    for (const { index } of keys) {
      const key = args.key(index);
      const hash = this.engine.keyspace.storage.hasher.of(key);
      this.byTime?.add(key, hash, micros / keys.length);
      this.byTraffic?.add(key, hash, Math.floor(bytes / keys.length));
    }
  }
}
