import { wrongArity } from '../../../base/errors';
import { atomically } from '../edits';
import { SeriesEvent } from '../events';
import { type Links, unstartedRule } from '../rules/links';
import { liveLinks } from '../rules/partners';
import type { Series } from '../series';
import { Grid } from '../time';
import { MAX_RULES } from '../vocabulary';
import { allOrNothing, refusal, writeSeries } from './common';
import { readBuckets, requireTime } from './range-options';
import { Words } from './words';

const BAD_ALIGNMENT = refusal("Couldn't parse alignTimestamp");
const MANY_AGGREGATORS = refusal('CREATERULE requires exactly one aggregation type');
const SAME_KEY = refusal('the source key and destination key should be different');
const SOURCE_IS_FED = refusal('the source key already has a source rule');
const DESTINATION_FEEDS = refusal('the destination key already has a dst rule');
const DESTINATION_IS_FED = refusal('the destination key already has a src rule');
const MANY_RULES = refusal(`a series may have at most ${MAX_RULES} rules`);
const NO_SUCH_RULE = refusal('compaction rule does not exist');

function relink(...changes: readonly (readonly [Series, Links])[]): void {
  atomically((edits) => {
    for (const [series, links] of changes) edits.push(series.prepareLinks(links));
  });
}

export const createrule = allOrNothing(({ db, reply }, args) => {
  if (args.count > 7 || !args.is(3, 'AGGREGATION')) throw wrongArity('ts.createrule');
  const { lists, duration } = readBuckets(new Words(args, 3), 4, 1);
  const alignment = args.count === 7 ? requireTime(args.bytes(6), BAD_ALIGNMENT) : 0;
  if (lists[0].length > 1) throw MANY_AGGREGATORS;
  const [from, to] = [args.key(1), args.key(2)];
  if (from.equals(to)) throw SAME_KEY;

  const source = writeSeries(db, from);
  const sourceLinks = liveLinks(db, source);
  if (sourceLinks.source) throw SOURCE_IS_FED;
  const destination = writeSeries(db, to);
  const destinationLinks = liveLinks(db, destination);
  if (destinationLinks.rules.length > 0) throw DESTINATION_FEEDS;
  if (destinationLinks.source) throw DESTINATION_IS_FED;
  if (sourceLinks.rules.length >= MAX_RULES) throw MANY_RULES;

  const rules = [...sourceLinks.rules, unstartedRule(to, lists[0][0], new Grid(duration, alignment))];
  relink([source, { source: undefined, rules }], [destination, { source: from, rules: [] }]);
  db.changed(from, SeriesEvent.CreateRuleFrom);
  db.changed(to, SeriesEvent.CreateRuleTo);
  reply.ok();
});

export const deleterule = allOrNothing(({ db, reply }, args) => {
  const [from, to] = [args.key(1), args.key(2)];
  const source = writeSeries(db, from);
  const links = liveLinks(db, source);
  const rules = links.rules.filter(({ destination }) => !destination.equals(to));
  if (rules.length === links.rules.length) throw NO_SUCH_RULE;
  const destination = writeSeries(db, to);
  relink([source, { ...links, rules }], [destination, { ...destination.links, source: undefined }]);
  db.changed(from, SeriesEvent.DeleteRuleFrom);
  db.changed(to, SeriesEvent.DeleteRuleTo);
  reply.ok();
});
