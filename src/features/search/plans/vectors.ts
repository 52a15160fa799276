import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import { formatGeneral } from '../../../base/numbers/printf';
import type { Match, Scope, VectorIndex } from '../../../vectors/vector-index';
import type { VectorField } from '../indexing/vector-field';
import type { VectorClause } from '../query/nodes';
import { USUAL_SEARCH_EFFORT, type VectorSettings } from '../schema/definition';
import { common, type Docs } from '../storage/doc-lists';
import { type Hits, narrow, unscored } from './hits';
import { type Context, Plan } from './plan';
import { type Evidence, NO_EVIDENCE } from './scoring';

type Use = 'nearest' | 'filtered' | 'range';

const isCount = (text: string): boolean => /^\d+$/.test(text) && Number(text) > 0;

/** By the name of each setting, what a good value is. */
const TUNING: Readonly<Record<string, (text: string) => boolean>> = {
  EF_RUNTIME: isCount,
  BATCH_SIZE: isCount,
  EPSILON: (text) => parseDoubleText(text) > 0,
  SHARD_K_RATIO: (text) => parseDoubleText(text) > 0 && parseDoubleText(text) <= 1,
  HYBRID_POLICY: () => true,
};

function refuseTuning(reason: string): never {
  throw new ReplyError(`Error parsing vector similarity parameters: ${reason}`);
}

function readTuning({ tuning, field }: VectorClause, use: Use): Map<string, string> {
  const isGraph = field.vector?.algorithm === 'HNSW';
  const values = new Map<string, string>();
  for (const [given, value] of tuning) {
    const name = given.toUpperCase();
    const needsGraph = name === 'EF_RUNTIME' || name === 'EPSILON';
    if (
      !Object.hasOwn(TUNING, name) ||
      (needsGraph && !isGraph) ||
      (name === 'EF_RUNTIME' && use === 'range')
    )
      refuseTuning('Invalid option');
    if (name === 'EPSILON' && use !== 'range')
      refuseTuning('range query attributes were sent for a non-range query');
    if ((name === 'BATCH_SIZE' || name === 'HYBRID_POLICY') && use !== 'filtered')
      refuseTuning('hybrid query attributes were sent for a non-hybrid query');
    if (values.has(name)) refuseTuning('Parameter was specified twice');
    if (!TUNING[name](value)) refuseTuning('Invalid value was given');
    values.set(name, value.toUpperCase());
  }
  const policy = values.get('HYBRID_POLICY') ?? 'BATCHES';
  if (policy === 'BATCHES') return values;
  if (policy !== 'ADHOC_BF') refuseTuning('invalid hybrid policy was given');
  if (values.has('BATCH_SIZE')) refuseTuning("'batch size' is irrelevant for 'ADHOC_BF' policy");
  if (values.has('EF_RUNTIME')) refuseTuning("'EF_RUNTIME' is irrelevant for 'ADHOC_BF' policy");
  return values;
}

/** Finds only live documents, so that those which are due take no one's place. */
abstract class VectorPlan extends Plan {
  /** By document, for all that it has found. */
  readonly distances = new Map<number, number>();
  protected readonly vectors: VectorIndex;
  protected readonly settings: VectorSettings;
  protected readonly blob: Slice;
  protected readonly tuning: ReadonlyMap<string, string>;

  constructor(context: Context, clause: VectorClause, use: Use, limit: number, children: readonly Plan[]) {
    const { vectors } = context.index.contents.partOf(clause.field).index as VectorField;
    super(context, 'VECTOR', Math.min(limit, vectors.labelCount), children);
    if (clause.blob.length !== vectors.blobBytes) {
      throw new ReplyError(
        `Error parsing vector similarity query: query vector blob size (${clause.blob.length}) does not match index's expected size (${vectors.blobBytes}).`,
      );
    }
    this.vectors = vectors;
    this.settings = clause.field.vector as VectorSettings;
    this.blob = Slice.of(clause.blob);
    this.tuning = readTuning(clause, use);
  }

  protected scope(among: Docs | undefined): Scope {
    const { searchEffort } = this.settings;
    const ef = Number(this.tuning.get('EF_RUNTIME') ?? searchEffort);
    this.context.budget.check();
    return {
      among,
      accepts: this.context.index.liveness,
      ef: this.tuning.has('EF_RUNTIME') || searchEffort !== USUAL_SEARCH_EFFORT ? ef : undefined,
      isExact: this.tuning.get('HYBRID_POLICY') === 'ADHOC_BF',
    };
  }

  protected note(matches: readonly Match[]): Docs {
    for (const { label, distance } of matches) this.distances.set(label, distance);
    return Int32Array.from(matches, ({ label }) => label).sort();
  }
}

/** KNN. A document scores what it does for the filter. */
export class NearestPlan extends VectorPlan {
  constructor(context: Context, clause: VectorClause, count: number, filters: readonly Plan[]) {
    super(context, clause, filters.length > 0 ? 'filtered' : 'nearest', count, filters);
  }

  evidence(doc: number): Evidence | undefined {
    return this.distances.has(doc) ? (this.children[0]?.evidence(doc) ?? NO_EVIDENCE) : undefined;
  }

  protected evaluate(within: Docs | undefined): Hits {
    const candidates = this.children[0]?.find(undefined);
    const found = this.note(this.vectors.nearest(this.blob, this.estimate, this.scope(candidates?.docs)));
    const hits = unscored(common(found, within));
    return candidates ? narrow(candidates, hits) : hits;
  }
}

/** VECTOR_RANGE. */
export class RangePlan extends VectorPlan {
  constructor(
    context: Context,
    clause: VectorClause,
    private readonly radius: number,
  ) {
    super(context, clause, 'range', Infinity, []);
    if (radius < 0) {
      throw new ReplyError(
        `Error parsing vector similarity query: negative radius (${formatGeneral(radius)}) given in a range query`,
      );
    }
  }

  evidence(doc: number): Evidence | undefined {
    return this.distances.has(doc) ? NO_EVIDENCE : undefined;
  }

  protected evaluate(within: Docs | undefined): Hits {
    const epsilon = Number(this.tuning.get('EPSILON') ?? this.settings.epsilon);
    return unscored(this.note(this.vectors.within(this.blob, this.radius, this.scope(within), epsilon)));
  }
}
