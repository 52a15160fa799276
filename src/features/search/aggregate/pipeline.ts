import { ReplyError } from '../../../base/errors';
import { bindExpression, type Evaluator, type Scope } from '../expressions/evaluator';
import { type Expression, parseExpression } from '../expressions/parser';
import { isTrue, plain } from '../expressions/value';
import type { SearchIndex } from '../indexing/search-index';
import { KEY_PROPERTY } from '../indexing/source';
import type { QueryOptions } from '../query/options';
import { Columns, Origin, type Reader } from './columns';
import { Feed } from './feed';
import { Grouper } from './grouping';
import { type Load, Loading } from './loading';
import { Meter } from './meter';
import type { Arrangement, Grouping, LoadedFields, Plan, Step } from './plan';
import { describeExpression, type Probes } from './probes';
import { bindReducer } from './reducers/table';
import { bytesOf, type NamedValue, type Row, type Stage } from './row';
import { BestRows, Pager, rowOrder, Sorter } from './sorting';

/** Of a SORTBY with no MAX or LIMIT. */
export const DEFAULT_LIMIT = 10;

export interface PipelineOptions {
  readonly query: QueryOptions;
  /** Whether `total` is to be the number of rows before any LIMIT, however few are read. */
  readonly countsAll: boolean;
  readonly isCursor: boolean;
  readonly probes?: Probes;
}

/** The stages of one aggregation. Each step wraps the last stage in another. */
export class Pipeline implements Stage {
  readonly meter: Meter = new Meter();
  readonly feed: Feed;
  columns: Columns = new Columns();
  /** As in Redis, the documents that have been read so far, or the groups. */
  total = 0;

  private last: Stage;
  /** Undefined once rows are groups. */
  private loading: Loading | undefined;
  private termsAt: Reader | undefined = undefined;
  /** Whether a LIMIT has come since rows were last counted. */
  private isLimited = false;
  private readonly neverShown: readonly (string | undefined)[];

  constructor(
    private readonly index: SearchIndex,
    docs: Int32Array,
    private readonly options: PipelineOptions,
  ) {
    const { query, isCursor } = options;
    const { languageField, scoreField, payloadField } = index.definition;
    this.neverShown = [languageField, scoreField, payloadField];
    this.last = this.feed = new Feed(index, docs, this.meter);
    this.feed.onRow = () => this.total++;
    this.loading = new Loading(
      this.feed,
      this.columns,
      this.meter,
      query.loadingDialect,
      isCursor && query.isExpanded,
    );
  }

  next(): Row | undefined {
    return this.last.next();
  }

  /** What a reply shows of a row that has come out. */
  entriesOf(row: Row): NamedValue[] {
    const entries = this.columns.entriesOf(row);
    return this.neverShown.some(Boolean)
      ? entries.filter(([name]) => !this.neverShown.includes(name))
      : entries;
  }

  /** Before the steps: a property that the query gives. */
  addFinding(name: string, read: Reader, isHidden = false): void {
    const column = this.columns.add(name);
    column.isHidden = isHidden;
    this.feed.addFinding(column.slot, read);
  }

  /** `termsAt` gives the terms of the query that a document has. */
  addSteps(plan: Plan, termsAt: Reader): void {
    this.termsAt = termsAt;
    for (const step of plan.steps) this.addStep(step);
    if (this.options.countsAll && !plan.lastArrangement) this.addArrangement({ kind: 'arrange', offset: 0 });
    this.termsAt = undefined;
  }

  addStep(step: Step): void {
    switch (step.kind) {
      case 'load':
        return this.addLoad(step.fields);
      case 'apply':
        return this.addApplication(parseExpression(step.source), step.name);
      case 'filter':
        return this.addFilter(parseExpression(step.source));
      case 'group':
        return this.addGrouping(step);
      case 'arrange':
        return this.addArrangement(step);
    }
  }

  private push(type: string, stage: Stage): void {
    this.last = this.options.probes?.watch(type, stage) ?? stage;
  }

  /** A stage that changes each row. */
  private pushChanges(type: string, changes: readonly Load[]): void {
    if (changes.length === 0) return;
    const upstream = this.last;
    this.push(type, {
      next() {
        const row = upstream.next();
        if (row) for (const change of changes) change(row);
        return row;
      },
    });
  }

  private addLoad(fields: LoadedFields): void {
    const { loading } = this;
    if (!loading) throw new ReplyError('LOAD cannot be applied after projectors or reducers');
    const loads =
      fields === 'all'
        ? [loading.all()]
        : fields.flatMap((it) => loading.field(it.name, it.path, false) ?? []);
    this.pushChanges('Loader', loads);
  }

  private addApplication(expression: Expression, name: string): void {
    const { meter } = this;
    const evaluate = this.bind(expression);
    const { slot } = this.columns.define(name, Origin.Pipeline);
    const project: Load = (row) => {
      row.values[slot] = evaluate(row);
      meter.pass(bytesOf(row.values[slot]));
    };
    this.pushChanges(`Projector - ${describeExpression(expression)}`, [project]);
  }

  private addFilter(expression: Expression): void {
    const upstream = this.last;
    const evaluate = this.bind(expression);
    const lowersTotal = this.options.countsAll && !this.isLimited;
    this.push(`Filter - ${describeExpression(expression)}`, {
      next: () => {
        let row = upstream.next();
        for (; row && !isTrue(plain(evaluate(row))); row = upstream.next()) if (lowersTotal) this.total--;
        return row;
      },
    });
  }

  private bind(expression: Expression): Evaluator<Row> {
    const { meter } = this;
    const scope: Scope<Row> = {
      property: (name) => {
        const slot = this.slotOf(name, false);
        if (slot === undefined) throw new ReplyError(`Property \`${name}\` not loaded nor in pipeline`);
        return (row) => row.values[slot];
      },
      matchedTerms: () => this.bindTerms(),
      spend: (bytes) => meter.pass(bytes),
    };
    const evaluate = bindExpression(expression, scope);
    const work = expression.source.length;
    return (row) => {
      meter.spend(work);
      return evaluate(row);
    };
  }

  private bindTerms(): (row: Row) => readonly string[] {
    if (!this.loading || !this.termsAt) return () => [];
    const slot = this.columns.addSlot();
    this.feed.addFinding(slot, this.termsAt);
    return (row) => row.values[slot] as string[];
  }

  private addGrouping({ keys, reductions }: Grouping): void {
    const { meter, index } = this;
    const { random, config } = index.engine;
    const loads: Load[] = [];
    const grouped = new Columns();
    const keySlots = keys.map((name) => {
      const slot = this.slotOf(name, false, loads);
      if (slot === undefined) throw new ReplyError(`No such property \`${name}\``);
      grouped.add(name);
      return slot;
    });
    const input = {
      columns: this.columns,
      meter,
      random,
      slotOf: (name: string) => this.slotOf(name, true, loads),
    };
    const reducers = reductions.map((reduction) => {
      const reducer = bindReducer(reduction, input);
      grouped.add(reduction.name);
      return reducer;
    });
    const counted = (groups: number): void => {
      this.total = groups;
    };
    const maxGroups = config.get('search-max-aggregate-groups');
    this.pushChanges('Loader', loads);
    this.push('Grouper', new Grouper(this.last, { keySlots, reducers, maxGroups, counted }, meter));
    this.columns = grouped;
    this.loading = undefined;
    this.isLimited = false;
  }

  private addArrangement({ keys, offset, limit }: Arrangement): void {
    const { meter } = this;
    const loads: Load[] = [];
    const slots = keys?.map(({ name, isDescending }) => {
      const slot = this.slotOf(name, false, loads);
      if (slot === undefined) throw new ReplyError(`Property \`${name}\` not loaded nor in schema`);
      return { slot, isDescending };
    });
    if (limit === 0) return this.pushChanges('Counter', [() => {}]);
    const count = limit ?? (keys ? DEFAULT_LIMIT : Infinity);
    const takesAll = slots !== undefined || this.options.countsAll;
    this.pushChanges('Loader', loads);
    if (takesAll) {
      const best = new BestRows(offset + count, rowOrder(slots ?? [], meter), meter);
      this.push('Sorter', new Sorter(this.last, best, meter, this.loading?.review() ?? (() => true)));
    }
    if (offset > 0 || !takesAll) this.push('Pager/Limiter', new Pager(this.last, offset, count));
    this.isLimited = true;
  }

  /** A step that hands over its `loads` may name any field of the schema. A reducer's are hidden, and may be the key. */
  private slotOf(name: string, isHidden: boolean, loads?: Load[]): number | undefined {
    const { columns, loading } = this;
    const column = columns.find(name) ?? loading?.available(name, isHidden);
    const isLoadable = this.index.field(name) !== undefined || (isHidden && name === KEY_PROPERTY);
    if (!column && loading && isLoadable) loads?.push(loading.field(name, name, isHidden) as Load);
    return columns.find(name)?.slot;
  }
}
