import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { nextTurn, runSlice } from '../../../base/time/slices';
import type { Client } from '../../../engine/client';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import { SettingError } from '../../../engine/settings/setting';
import { inTurn } from '../../../engine/shared/turns';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import { readSlot } from '../control/arguments';
import type { Routing } from '../routing/routing';
import { listingOf } from '../slot-keys/slot-listing';
import { SLOT_COUNT } from '../slots';
import type { Host, Offers } from './host';
import type { Measure } from './settings';
import { SlotMemory } from './slot-memory';
import { Usage } from './usage';

const MEMORY = 'memory-bytes';

const BAD_METRIC = new ReplyError('ERR Unrecognized sort metric for ORDERBY.');
const BAD_LIMIT = new ReplyError('ERR Limit has to lie in between 1 and 16384 (maximum number of slots).');
const REPEATED_FILTER = new ReplyError('ERR Multiple filters of the same type are disallowed.');

interface Query {
  readonly first: number;
  readonly last: number;
  readonly metric?: string;
  readonly limit?: number;
  readonly isAscending?: boolean;
}

function readRange(args: Args): Query {
  const [first, last] = [readSlot(args, 3), readSlot(args, 4)];
  if (first > last)
    throw new ReplyError(`ERR Start slot number ${first} is greater than end slot number ${last}`);
  return { first, last };
}

function readOrder(args: Args, metrics: ReadonlyMap<string, unknown>): Query {
  const metric = args.text(3).toLowerCase();
  if (!metrics.has(metric)) throw BAD_METRIC;
  const [limits, directions] = [[] as number[], [] as boolean[]];
  for (let i = 4; i < args.count; i++) {
    if (args.is(i, 'LIMIT')) limits.push(args.integerBetween(++i, 1, SLOT_COUNT, BAD_LIMIT));
    else if (args.is(i, 'ASC') || args.is(i, 'DESC')) directions.push(args.is(i, 'ASC'));
    else throw SYNTAX_ERROR;
    if (limits.length > 1 || directions.length > 1) throw REPEATED_FILTER;
  }
  return { first: 0, last: SLOT_COUNT - 1, metric, limit: limits[0], isAscending: directions[0] };
}

export class SlotStats {
  readonly usage: Usage;
  private readonly memory: SlotMemory;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
    routing: Routing,
  ) {
    const { config } = engine;
    this.usage = new Usage(engine, offers, routing);
    this.memory = new SlotMemory(engine.keyspace);
    // As in Redis, memory is tracked from the start or not at all.
    const tracksMemory = (): boolean =>
      this.measures('mem') || config.format('key-memory-histograms') === 'yes';
    let mayTrackMemory = tracksMemory();
    config.committed.add(() => {
      mayTrackMemory = tracksMemory();
    });
    config.watch('cluster-slot-stats-enabled', () => {
      if (this.measures('mem') && !mayTrackMemory)
        throw new SettingError('memory tracking cannot be enabled at runtime');
      this.usage.count(this.measures('cpu'), this.measures('net'));
      this.memory.forget();
    });
  }

  report(client: Client, args: Args): void {
    const { engine } = this;
    const isRange = args.is(2, 'SLOTSRANGE') && args.count === 5;
    if (!isRange && !args.is(2, 'ORDERBY')) throw subcommandSyntaxError(args);
    const query = isRange ? readRange(args) : readOrder(args, this.metrics);
    const steps = this.choose(query);
    let chosen: number[] = [];
    const step = (): boolean => {
      const { done, value } = steps.next();
      if (done) chosen = value;
      return !done;
    };
    const finishInSlices = async (): Promise<void> => {
      for (let hasMore = true; hasMore && !client.isClosed; await nextTurn(engine.clock))
        hasMore = await inTurn(engine, () => runSlice(engine.clock, step));
    };
    if (!runSlice(engine.clock, step, client.mayBlock ? undefined : Infinity))
      this.write(client.reply, chosen);
    else engine.blocking.parkUntil(client, finishInSlices(), () => this.write(client.reply, chosen));
  }

  private measures(measure: Measure): boolean {
    return this.engine.config.get('cluster-slot-stats-enabled').includes(measure);
  }

  /** Those that are on, in the order of the reply, each with its figures by slot. */
  private get metrics(): Map<string, ArrayLike<number>> {
    const { usage } = this;
    const metrics = new Map<string, ArrayLike<number>>();
    metrics.set('key-count', listingOf(this.engine.keyspace.database(0).table).counts);
    if (this.measures('mem')) metrics.set(MEMORY, this.memory.bytes);
    if (this.measures('cpu')) metrics.set('cpu-usec', usage.micros);
    if (this.measures('net'))
      metrics.set('network-bytes-in', usage.bytesIn).set('network-bytes-out', usage.bytesOut);
    return metrics;
  }

  /** Returns the slots to show, once their memory is measured. */
  private *choose({ first, last, metric, limit, isAscending }: Query): Generator<void, number[], void> {
    const served: number[] = [];
    for (let slot = first; slot <= last; slot++) if (this.offers.cluster.serves(slot)) served.push(slot);
    const figures = metric && this.metrics.get(metric);
    if (metric === MEMORY) yield* this.memory.measure(served);
    if (figures) served.sort((a, b) => (isAscending ? figures[a] - figures[b] : figures[b] - figures[a]));
    const shown = served.slice(0, limit);
    if (metric !== MEMORY && this.measures('mem')) yield* this.memory.measure(shown);
    return shown;
  }

  private write(reply: ReplyWriter, slots: readonly number[]): void {
    const metrics = [...this.metrics];
    reply.array(slots.length);
    for (const slot of slots) {
      reply.array(2);
      reply.integer(slot);
      reply.map(metrics.length);
      for (const [name, figures] of metrics) {
        reply.text(name);
        reply.integer(figures[slot]);
      }
    }
  }
}
