import type { ReplyWriter } from '../../../resp/writer';
import { ValueMap } from '../expressions/value';
import type { Profile } from '../handlers/profile';
import { writeResults, writeValue } from '../handlers/replies';
import type { SearchIndex } from '../indexing/search-index';
import type { Matches } from '../plans/matches';
import { TIMED_OUT } from '../query/budget';
import { Query } from '../query/query';
import type { Reader } from './columns';
import { Pipeline } from './pipeline';
import type { Probes } from './probes';
import type { AggregateRequest } from './request';
import type { Row } from './row';

export const SCORE_PROPERTY = '__score';

/** Places among the matches: the nearest first for a KNN query, and otherwise as the documents were written. */
export function inReplyOrder(matches: Matches, nearestBy: string | undefined): Int32Array {
  const places = matches.inWriteOrder();
  if (nearestBy === undefined) return places;
  const distanceAt = (place: number): number => matches.distanceAt(nearestBy, place) ?? Infinity;
  return places.sort((one, other) => distanceAt(one) - distanceAt(other));
}

/** Takes the next rows, which count as held until they are written. */
export function takeRows(pipeline: Pipeline, rows: Row[], count: number): void {
  while (rows.length < count) {
    const row = pipeline.next();
    if (!row) return;
    pipeline.meter.hold(row.bytes);
    rows.push(row);
  }
}

/** One run of FT.AGGREGATE, which a cursor can draw out over many commands. */
export class Aggregation {
  isDone = false;

  private constructor(
    readonly request: AggregateRequest,
    readonly pipeline: Pipeline,
    private warning: string | undefined,
  ) {}

  /** Runs the query, and sets up the steps. */
  static start(query: Query, request: AggregateRequest, profile?: Profile, probes?: Probes): Aggregation {
    const { index, options, root, distanceNames } = query;
    const matches = query.run(request.addsScores);
    profile?.ran(query, matches);
    const places = inReplyOrder(
      matches,
      root.clause.kind === 'nearest' ? root.clause.vector.distanceName : undefined,
    );
    const docs = places.map((place) => matches.docs[place]);
    const isCursor = request.cursor !== undefined;
    const pipeline = new Pipeline(index, docs, {
      query: options,
      countsAll: request.withCount === true,
      isCursor,
      probes,
    });
    const atPlace =
      (read: Reader): Reader =>
      (order) =>
        read(places[order]);
    for (const name of distanceNames)
      pipeline.addFinding(
        name,
        atPlace((place) => matches.distanceAt(name, place)),
      );
    if (request.addsScores)
      pipeline.addFinding(
        SCORE_PROPERTY,
        atPlace((place) => matches.scoreAt(place)),
      );
    pipeline.addSteps(
      request.plan,
      atPlace((place) => matches.termsAt(place)),
    );
    return new Aggregation(request, pipeline, query.warning);
  }

  get index(): SearchIndex {
    return this.pipeline.feed.index;
  }

  /** Replies with up to so many rows. */
  write(reply: ReplyWriter, count: number): void {
    const { pipeline, request } = this;
    const { isExpanded } = request.options;
    const rows: Row[] = [];
    const totalAtFirstRow = this.run(rows, count);
    writeResults(reply, {
      total: request.reportedTotal(reply.protocol === 2 ? totalAtFirstRow : pipeline.total),
      count: rows.length,
      width: 1,
      isExpanded,
      warning: this.warning,
      write() {
        for (const row of rows) {
          pipeline.meter.release(row.bytes);
          writeRow(reply, new ValueMap(pipeline.entriesOf(row)), isExpanded);
        }
      },
    });
    this.warning = undefined;
    if (!request.withCount) pipeline.total = 0;
  }

  /** For a cursor: whether the query would find this document as it is now. */
  readonly stillMatches = (key: string): boolean => {
    const { query, options } = this.request;
    options.keys = [key];
    this.pipeline.meter.checkTime();
    return new Query(this.index, query, options).run(false).size > 0;
  };

  /** Returns the total as it stood at the first row, which is when Redis writes it in RESP2. */
  private run(rows: Row[], count: number): number {
    const { pipeline, request } = this;
    let total: number | undefined;
    try {
      if (request.plan.onlyCounts) while (pipeline.next());
      takeRows(pipeline, rows, Math.min(1, count));
      total = pipeline.total;
      takeRows(pipeline, rows, count);
    } catch (error) {
      const mayEndEarly = !request.cursor && this.index.engine.config.get('search-on-timeout') === 'return';
      if (error !== TIMED_OUT || !mayEndEarly) throw error;
      this.warning = TIMED_OUT.message;
    }
    this.isDone = rows.length < count;
    return total ?? pipeline.total;
  }
}

function writeRow(reply: ReplyWriter, properties: ValueMap, isExpanded: boolean): void {
  if (reply.protocol === 2) return writeValue(reply, properties, isExpanded);
  reply.map(2);
  reply.simple('extra_attributes');
  writeValue(reply, properties, isExpanded);
  reply.simple('values');
  reply.array(0);
}
