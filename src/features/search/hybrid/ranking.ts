import { ReplyError } from '../../../base/errors';
import { SCORE_PROPERTY } from '../aggregate/aggregation';
import { Pipeline } from '../aggregate/pipeline';
import type { Probes } from '../aggregate/probes';
import type { Profile } from '../handlers/profile';
import { byProperty, byScore, type Ranking, rank } from '../handlers/ranking';
import type { SearchIndex } from '../indexing/search-index';
import { KEY_PROPERTY } from '../indexing/source';
import type { Matches } from '../plans/matches';
import type { Explanation } from '../plans/scoring';
import { Query } from '../query/query';
import type { VectorSettings } from '../schema/definition';
import { explainFused } from './explanation';
import { type Candidate, type Fused, fuse } from './fusion';
import type { HybridRequest } from './request';
import { parsePlainQuery, SIMILARITIES, vectorClauseOf, vectorQueryOf } from './vector-search';

const MAX_CANDIDATES = 100_000;
const WINDOW_TOO_WIDE = new ReplyError(`WINDOW may take in ${MAX_CANDIDATES} results of each query`);

/** For FT.PROFILE: the text query, the vector query, and the steps after them. */
export type HybridProfiles = readonly [text: Profile, vector: Profile, steps: Profile];

function candidatesOf(
  matches: Matches,
  window: number,
  ranking: Ranking,
  scoreAt: (place: number) => number,
): Candidate[] {
  if (Math.min(window, matches.size) > MAX_CANDIDATES) throw WINDOW_TOO_WIDE;
  return Array.from(rank(matches.size, window, ranking), (place, at) => ({
    doc: matches.docs[place],
    place,
    rank: at + 1,
    score: scoreAt(place),
  }));
}

/** Runs both queries, and fuses their results. */
export class HybridRanking {
  /** The best first. */
  readonly fused: readonly Fused[];
  readonly textQuery: Query;
  readonly vectorQuery: Query;

  private readonly textMatches: Matches;

  constructor(
    private readonly index: SearchIndex,
    private readonly request: HybridRequest,
    profiles?: HybridProfiles,
  ) {
    const { options, fusion, text, vector } = request;
    const clause = vectorClauseOf(index, vector, options);
    this.textQuery = new Query(index, parsePlainQuery(index, text, options, 'SEARCH'), options);
    this.vectorQuery = new Query(
      index,
      vectorQueryOf(index, vector, clause, options, fusion.window),
      options,
    );
    for (const profile of profiles ?? []) profile.parsed();

    const found = this.textQuery.run(true);
    profiles?.[0].ran(this.textQuery, found);
    profiles?.[1].skip();
    const near = this.vectorQuery.run(false);
    profiles?.[1].ran(this.vectorQuery, near);

    const name = clause.distanceName as string;
    const similarityOf = SIMILARITIES[(clause.field.vector as VectorSettings).metric];
    const { documents } = index.contents;
    this.textMatches = found;
    this.fused = fuse(fusion, [
      candidatesOf(found, fusion.window, byScore(found), (place) => found.scoreAt(place)),
      candidatesOf(near, fusion.window, byProperty(near, this.vectorQuery, name, false), (place) =>
        similarityOf(near.distanceAt(name, place) as number),
      ),
    ]).sort(
      (one, other) =>
        other.score - one.score || documents.sequenceOf(one.doc) - documents.sequenceOf(other.doc),
    );
    profiles?.[2].skip();
    profiles?.[2].ended('Hybrid Merger', this.fused.length);
  }

  /** As in Redis, every LOAD comes before the other steps, and with none a row has its key and its score. */
  pipeline(probes?: Probes): Pipeline {
    const { fused, request } = this;
    const { plan, options, textScoreName, vector, fusion } = request;
    const docs = Int32Array.from(fused, ({ doc }) => doc);
    const pipeline = new Pipeline(this.index, docs, {
      query: options,
      countsAll: true,
      isCursor: false,
      probes,
    });
    const loads = plan.takeLoads();
    const isScoreShown =
      loads.length === 0 ||
      loads.some((fields) => fields !== 'all' && fields.some(({ path }) => path === SCORE_PROPERTY));

    if (textScoreName) pipeline.addFinding(textScoreName, (order) => fused[order].candidates[0]?.score);
    for (const fields of loads.length > 0 ? loads : [[{ path: KEY_PROPERTY, name: KEY_PROPERTY }]])
      pipeline.addStep({
        kind: 'load',
        fields: fields === 'all' ? fields : fields.filter(({ path }) => path !== SCORE_PROPERTY),
      });
    if (vector.scoreName) pipeline.addFinding(vector.scoreName, (order) => fused[order].candidates[1]?.score);
    pipeline.addFinding(
      fusion.scoreName ?? SCORE_PROPERTY,
      (order) => fused[order].score,
      !fusion.scoreName && !isScoreShown,
    );
    pipeline.addSteps(plan, (order) => {
      const [candidate] = fused[order].candidates;
      return candidate ? this.textMatches.termsAt(candidate.place) : [];
    });
    return pipeline;
  }

  explain(fused: Fused): Explanation {
    const [candidate] = fused.candidates;
    return explainFused(this.request, fused, candidate && this.textMatches.explainAt(candidate.place));
  }
}
