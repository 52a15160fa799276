// New series take much from the settings, which may be others on a replica or when a log is read. So a creation is
// propagated with everything spelled out.

import { Slice } from '../../../base/bytes/slice';
import { formatDouble } from '../../../base/numbers/double';
import type { Client } from '../../../engine/client';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { Event } from '../../../store/events';
import { dumpValue } from '../../../store/rdb/payload';
import { type PolicyRule, parsePolicy } from '../compaction-policy';
import type { Context } from '../context';
import type { Edit } from '../edits';
import { atomically } from '../edits';
import type { Label } from '../labels/labels';
import { relabel } from '../labels/lookup';
import { type Rule, unstartedRule } from '../rules/links';
import type { Options, Series } from '../series';
import { Grid } from '../time';
import { SERIES } from '../type';
import { applyDefinition, type Definition, defaultOptions } from './options';

/** Makes series one after the other, and lists how to take them back. */
class Creation {
  constructor(
    private readonly db: Database,
    private readonly context: Context,
    private readonly edits: Edit[],
  ) {}

  create(key: Slice, options: Options, isCompressed: boolean, labels: readonly Label[] = []): Series {
    const { db } = this;
    const series = db.create(key, SERIES);
    this.edits.push({ commit() {}, discard: () => db.displace(series.entry) });
    series.initialize(options, isCompressed);
    relabel(db, series, labels);
    return series;
  }

  /** Leaves the rule out if its key is taken, or in another slot of a cluster. */
  createDestination(source: Series, { aggregator, duration, retention, alignment }: PolicyRule): Rule[] {
    const { db, context } = this;
    const { cluster, config } = context;
    const name = aggregator.toUpperCase();
    const key = Slice.of(`${source.entry.key}_${name}_${duration}${alignment ? `_${alignment}` : ''}`);
    if (cluster.isEnabled && cluster.slotOf(key) !== cluster.slotOf(source.entry.key)) return [];
    if (db.writeInternally(key)) return [];
    const destination = this.create(
      key,
      {
        retention,
        chunkSize: config.get('ts-chunk-size-bytes'),
        duplicatePolicy: undefined,
        ignoredTime: 0,
        ignoredValue: 0,
      },
      config.get('ts-encoding') === 'compressed',
      [...source.labels, ['aggregation', name], ['time_bucket', String(duration)]],
    );
    destination.prepareLinks({ source: source.entry.key, rules: [] }).commit();
    this.edits.push({ commit: () => db.changed(key, Event.Unnamed) });
    return [unstartedRule(key, aggregator, new Grid(duration, alignment))];
  }
}

function propagate({ db, effects }: Client, series: Series): void {
  const { entry, labels } = series;
  effects.rewrite(
    db,
    'TS.CREATE',
    entry.key,
    ['RETENTION', String(series.retention), 'CHUNK_SIZE', String(series.chunkSize)],
    ['ENCODING', series.chunks.isCompressed ? 'COMPRESSED' : 'UNCOMPRESSED'],
    ['DUPLICATE_POLICY', String(series.duplicatePolicy)],
    ['IGNORE', String(series.ignoredTime), formatDouble(series.ignoredValue)],
    labels.length > 0 ? ['LABELS', ...labels.flat()] : [],
  );
  for (const { destination, aggregator, grid } of series.links.rules) {
    // TS.CREATE cannot leave a series with no duplicate policy of its own.
    effects.rewrite(
      db,
      'RESTORE',
      destination,
      0,
      Slice.of(dumpValue(db.table.find(destination) as Entry, true)),
    );
    effects.rewrite(
      db,
      'TS.CREATERULE',
      entry.key,
      destination,
      'AGGREGATION',
      aggregator,
      grid.duration,
      grid.alignment,
    );
  }
}

/** The key must be missing, and the caller reports the change. The new series takes a first sample without fail. */
export function createSeries(
  client: Client,
  key: Slice,
  definition: Definition,
  context: Context,
  followsPolicy: boolean,
): Series {
  const options = applyDefinition(definition, defaultOptions(context));
  const policy = followsPolicy ? parsePolicy(context.config.get('ts-compaction-policy')) : [];
  const series = atomically((edits) => {
    const creation = new Creation(client.db, context, edits);
    const source = creation.create(key, options, definition.isCompressed, definition.labels);
    source
      .prepareLinks({
        source: undefined,
        rules: policy.flatMap((rule) => creation.createDestination(source, rule)),
      })
      .commit();
    return source;
  });
  if (client.effects.active) propagate(client, series);
  return series;
}
