import type { Client } from '../../../engine/client';
import { Status, writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import { takeRows } from '../aggregate/aggregation';
import { Probes } from '../aggregate/probes';
import type { NamedValue, Row } from '../aggregate/row';
import type { Profile } from '../handlers/profile';
import { writeExplanation, writeValue } from '../handlers/replies';
import type { SearchIndex } from '../indexing/search-index';
import type { Search } from '../search';
import { Words } from '../words';
import type { Fused } from './fusion';
import { type HybridProfiles, HybridRanking } from './ranking';
import { HybridRequest } from './request';

const REPLY_FIELDS = 4;

export function hybrid(client: Client, args: Args, search: Search): void {
  runHybrid(client, search.open(client, args.text(1)), new Words(args, 2), search);
}

/** With `newProfile`, it is FT.PROFILE, whose report ends the same reply. */
export function runHybrid(
  { reply }: Client,
  index: SearchIndex,
  words: Words,
  search: Search,
  newProfile?: () => Profile,
): void {
  const { clock } = search.engine;
  const startedAt = clock.elapsedMs();
  const profiles: HybridProfiles | undefined = newProfile && [newProfile(), newProfile(), newProfile()];
  const request = new HybridRequest(words, search.config);
  const { options, plan, explains } = request;
  options.checkFormat(reply.protocol, index.definition.isJson);
  options.isTimed = profiles !== undefined;
  const ranking = new HybridRanking(index, request, profiles);
  const probes = profiles && new Probes(clock);
  const pipeline = ranking.pipeline(probes);
  const rows: Row[] = [];
  pipeline.meter.renew(search.cursors.freeBytes, () => ranking.textQuery.checkTime());
  takeRows(pipeline, rows, Infinity);

  // In RESP2, Redis gives the report no name.
  if (profiles && reply.protocol === 2) reply.array(2 * REPLY_FIELDS + 1);
  else reply.map(REPLY_FIELDS + Number(profiles !== undefined));
  reply.simple('total_results');
  reply.integer(pipeline.total);
  reply.simple('results');
  reply.array(plan.onlyCounts ? 0 : rows.length);
  for (const row of plan.onlyCounts ? [] : rows) {
    const entries = pipeline.entriesOf(row);
    reply.map(entries.length + Number(explains));
    if (explains) writeExplainedScore(reply, ranking, ranking.fused[row.order]);
    writeEntries(reply, entries, options.isExpanded);
  }
  reply.simple('warnings');
  writeStructure(reply, warningsOf(ranking));
  reply.simple('execution_time');
  reply.double(clock.elapsedMs() - startedAt);
  if (profiles && probes) writeReport(reply, profiles, probes);
}

function writeEntries(reply: ReplyWriter, entries: readonly NamedValue[], isExpanded: boolean): void {
  for (const [name, value] of entries) {
    reply.text(name);
    writeValue(reply, value, isExpanded);
  }
}

function writeExplainedScore(reply: ReplyWriter, ranking: HybridRanking, fused: Fused): void {
  reply.simple('score');
  reply.array(2);
  reply.double(fused.score);
  writeExplanation(reply, ranking.explain(fused));
}

function warningsOf({ textQuery, vectorQuery }: HybridRanking): Status[] {
  const warnings = Object.entries({ SEARCH: textQuery.warning, VSIM: vectorQuery.warning });
  return warnings.flatMap(([clause, warning]) => (warning ? new Status(`${warning} (${clause})`) : []));
}

function writeReport(reply: ReplyWriter, [text, vector, steps]: HybridProfiles, probes: Probes): void {
  probes.report(steps);
  if (reply.protocol === 3) reply.simple('Profile');
  const shard = { SEARCH: text.describeShard(), VSIM: vector.describeShard() };
  writeStructure(reply, { Shards: [shard], Coordinator: steps.describeShard() }, 'simple');
}
