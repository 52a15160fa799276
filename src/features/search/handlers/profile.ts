import type { Clock } from '../../../base/time/clock';
import { Double, Status, type Structure } from '../../../engine/shared/structured-reply';
import type { Matches } from '../plans/matches';
import type { Plan } from '../plans/plan';
import type { Query } from '../query/query';
import { statusOf } from './replies';

/** What FT.PROFILE learns of a query, which tells it of each stage as that ends. */
export class Profile {
  private plan: Plan | undefined = undefined;
  private warning: string | undefined = undefined;
  private readonly startedAt: number;
  private lapStart: number;
  private parsingMs = 0;
  private readonly stages: { type: string; ms: number; count: number }[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly showsTimes: boolean,
    /** LIMITED: the terms of a prefix or its like are only counted. */
    private readonly isLimited: boolean,
  ) {
    this.startedAt = this.lapStart = clock.elapsedMs();
  }

  parsed(): void {
    this.parsingMs = this.lap();
  }

  ran({ warning }: Query, { plan, size }: Matches): void {
    this.plan = plan;
    this.warning = warning;
    this.ended('Index', size);
  }

  /** `count` is how many results it has passed on. */
  ended(type: string, count: number, ms: number = this.lap()): void {
    this.stages.push({ type, count, ms });
  }

  /** The time since the last stage has been another query's. */
  skip(): void {
    this.lap();
  }

  describe(): Structure {
    return { Shards: [this.describeShard()], Coordinator: {} };
  }

  describeShard(): Structure {
    return {
      'Total profile time': this.time(this.clock.elapsedMs() - this.startedAt),
      'Parsing time': this.time(this.parsingMs),
      'Pipeline creation time': this.time(0),
      Warning: new Status(this.warning ?? 'None'),
      'Iterators profile': this.plan && this.describePlan(this.plan),
      'Result processors profile': this.stages.map(({ type, ms, count }) => ({
        Type: statusOf(type),
        Time: this.time(ms),
        Counter: count,
      })),
    };
  }

  private describePlan({ type, details, spentMs, foundCount, estimate, children }: Plan): Structure {
    const isGroup = type === 'INTERSECT' || type === 'UNION';
    const isSummed = this.isLimited && type === 'UNION' && details['Query type'] !== 'UNION';
    const described = isSummed ? [] : children.map((child) => this.describePlan(child));
    const summary = new Status(`The number of iterators in the union is ${children.length}`);
    return {
      Type: new Status(type),
      ...Object.fromEntries(Object.entries(details).map(([name, text]) => [name, statusOf(text)])),
      Time: this.time(spentMs),
      Counter: foundCount,
      Size: 'Term' in details ? estimate : undefined,
      'Child iterators': isGroup ? (isSummed ? summary : described) : undefined,
      'Child iterator': isGroup ? undefined : described[0],
    };
  }

  private time(ms: number): Double | undefined {
    return this.showsTimes ? new Double(ms) : undefined;
  }

  private lap(): number {
    const start = this.lapStart;
    this.lapStart = this.clock.elapsedMs();
    return this.lapStart - start;
  }
}
