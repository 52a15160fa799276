// Keeps the destinations of a series' rules in step with it. Each function lists the edits that a change to the
// series calls for, before that change is made, so that a lack of memory leaves all of them as they were.

import type { Database } from '../../../store/database';
import { Event, type KeyEvent } from '../../../store/events';
import type { Replacement } from '../chunks/revision';
import type { Samples } from '../chunks/samples';
import { isNegligible } from '../duplicates';
import type { Edit } from '../edits';
import { SeriesEvent } from '../events';
import type { Series } from '../series';
import type { Summary } from '../summary';
import { earlier, type Sample, type Time } from '../time';
import { type Rule, type StoredRule, summaryFor, UNSTARTED } from './links';
import { destinationOf, feederOf, forReading, forWriting } from './partners';

/** The open bucket of the rule that feeds a series, as a sample that the series does not have yet. */
export function openBucketOf(db: Database, destination: Series): Sample | undefined {
  const { rule } = feederOf(forReading(db), destination) ?? {};
  if (!rule || rule.openThrough === UNSTARTED) return undefined;
  return { time: rule.grid.bucketOf(rule.openThrough), value: rule.summary.result(rule.aggregator) };
}

/** Read from the samples again, as far as the retention has kept them. */
function summarize(samples: Samples, { aggregator, grid }: Rule, bucket: Time): Summary {
  const summary = summaryFor(aggregator);
  const to = grid.lastOf(bucket);
  const weighs = aggregator === 'twa';
  summary.restart(bucket);
  if (weighs) summary.lead(samples.numberBeside(bucket, true));
  for (const cursor = samples.scan({ from: bucket, to }); cursor.next(); )
    summary.add(cursor.time, cursor.value);
  if (weighs) summary.extend(grid.endOf(bucket), samples.numberBeside(to, false));
  return summary;
}

/** Undefined if the destination would ignore or refuse the sample. */
function prepareAddition(destination: Series, sample: Sample): Edit | undefined {
  const { last, horizon } = destination.samples;
  const { time, value } = sample;
  if (time < horizon || isNegligible(destination, destination.chunks.last, time, value)) return undefined;
  if (!last || time > last.time) return destination.prepareAppend(time, value);
  return destination.prepareReplacement({ from: time, to: time, samples: [sample] });
}

export class Compactions {
  constructor(
    private readonly db: Database,
    private readonly source: Series,
    private readonly edits: Edit[],
  ) {}

  /** For a sample past the rule's open bucket: that goes to the destination, and the sample's own is opened, empty. */
  advance(rule: StoredRule, sample: Sample): void {
    const { aggregator, grid, openThrough, summary } = rule;
    const destination = summary.feeds(aggregator) && openThrough !== UNSTARTED && this.destinationOf(rule);
    if (destination) {
      summary.extend(grid.endOf(openThrough), sample);
      const edit = prepareAddition(destination, {
        time: grid.bucketOf(openThrough),
        value: summary.result(aggregator),
      });
      if (edit) this.change(destination, edit, SeriesEvent.Compact);
    }
    summary.restart(grid.bucketOf(sample.time));
    this.open(rule, grid.lastOf(sample.time), summary);
  }

  /** For a replacement that starts no later than `lastTime`, the source's last, and leaves it with these samples. */
  revise(rule: StoredRule, { from, to }: Replacement, lastTime: Time, samples: Samples): void {
    const destination = this.destinationOf(rule);
    if (!destination) return;
    const { grid, aggregator } = rule;
    const wasOpen = grid.bucketOf(lastTime);
    // A deletion of the last samples may leave an earlier bucket as the open one, or none.
    const open = samples.last ? grid.bucketOf(samples.last.time) : undefined;
    const first = grid.bucketOf(from);
    const last = grid.bucketOf(earlier(to, lastTime));

    if (last === wasOpen) {
      // One that the destination never had is from before the rule.
      const isKnown =
        open !== undefined && (open >= first || destination.samples.valueAt(open) !== undefined);
      if (isKnown) this.open(rule, grid.lastOf(open), summarize(samples, rule, open));
      else this.open(rule, UNSTARTED, summaryFor(aggregator));
    }

    const start = earlier(first, open ?? first);
    if (start === wasOpen) return;
    const aggregates = [...new Set([first, last])].flatMap((time) => {
      if (open === undefined || time >= open) return [];
      const summary = summarize(samples, rule, time);
      return summary.feeds(aggregator) ? { time, value: summary.result(aggregator) } : [];
    });
    this.change(
      destination,
      destination.prepareReplacement({ from: start, to: last, samples: aggregates }),
      Event.Unnamed,
    );
  }

  private destinationOf(rule: Rule): Series | undefined {
    return destinationOf(forWriting(this.db), this.source.entry.key, rule);
  }

  private open(rule: StoredRule, through: Time, summary: Summary): void {
    this.edits.push({ commit: () => rule.open(through, summary) });
  }

  private change(destination: Series, edit: Edit, event: KeyEvent): void {
    this.edits.push(edit, { commit: () => this.db.changed(destination.entry.key, event) });
  }
}
