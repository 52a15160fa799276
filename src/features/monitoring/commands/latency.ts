import { ReplyError } from '../../../base/errors';
import type { Histogram } from '../../../base/numbers/histogram';
import { type Command, subcommand } from '../../../engine/command';
import { ADMIN, ALL_NODES, VARYING } from '../../../engine/shared/administration';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import type { Host } from '../host';
import type { Monitoring } from '../monitoring';
import type { LatencyEvent, Spike } from '../slow-work';

const TIPS = [VARYING, ALL_NODES, 'response_policy:special'];
const GRAPH_COLUMNS = 60;

export const latencyLatest = subcommand({
  syntax: 'LATENCY LATEST',
  summary: 'Returns the latest and the worst spike of each kind of event.',
  flags: ADMIN,
  tips: TIPS,
  run({ reply }, _args, { slowWork }: Monitoring) {
    const rows = [...slowWork.events].map(([name, { spikes, worstMs }]) => {
      const { timeSeconds, ms } = spikes.at(-1) as Spike;
      return [name, timeSeconds, ms, worstMs];
    });
    writeStructure(reply, rows);
  },
});

export const latencyHistory = subcommand({
  syntax: 'LATENCY HISTORY event',
  summary: 'Returns the time and milliseconds of the recent spikes of an event.',
  flags: ADMIN,
  tips: TIPS,
  run({ reply }, args, { slowWork }: Monitoring) {
    const spikes = slowWork.events.get(args.text(2))?.spikes ?? [];
    writeStructure(
      reply,
      spikes.map(({ timeSeconds, ms }) => [timeSeconds, ms]),
    );
  },
});

export const latencyReset = subcommand({
  syntax: 'LATENCY RESET [event [event ...]]',
  summary: 'Forgets the spikes of some events, or of all.',
  flags: ADMIN,
  tips: [ALL_NODES, 'response_policy:agg_sum'],
  run({ reply }, args, { slowWork }: Monitoring) {
    const events = slowWork.events;
    const names = args.count > 2 ? args.range(2).map(String) : [...events.keys()];
    reply.integer(names.filter((name) => events.delete(name)).length);
  },
});

function summarize(name: string, { spikes, worstMs }: LatencyEvent): string {
  const times = spikes.map(({ ms }) => ms);
  return `${name} - high ${Math.max(...times)} ms, low ${Math.min(...times)} ms (all time high ${worstMs} ms)`;
}

export const latencyGraph = subcommand({
  syntax: 'LATENCY GRAPH event',
  summary: 'Draws the recent spikes of an event.',
  flags: ADMIN,
  tips: TIPS,
  run({ reply }, args, { engine, slowWork }: Monitoring) {
    const name = args.text(2);
    const event = slowWork.events.get(name);
    if (!event) throw new ReplyError(`ERR No samples available for event '${name}'`);
    const bars = event.spikes.map(({ timeSeconds, ms }) => {
      const age = String(Math.floor(engine.keyspace.now / 1000) - timeSeconds);
      return `${age.padStart(6)}s ago ${'#'.repeat(Math.ceil((ms / event.worstMs) * GRAPH_COLUMNS))} ${ms} ms`;
    });
    reply.verbatim([summarize(name, event), ...bars, ''].join('\n'));
  },
});

function diagnose({ engine, slowWork }: Monitoring): string[] {
  const findings = [...slowWork.events].map(([name, event]) => summarize(name, event));
  if (findings.length > 0) return [...findings, 'SLOWLOG GET shows which commands were slow.'];
  const thresholdMs = engine.config.get('latency-monitor-threshold');
  if (thresholdMs > 0) return [`Nothing has taken ${thresholdMs} ms or more.`];
  return [
    'Latency monitoring is disabled. Enable it with CONFIG SET latency-monitor-threshold <milliseconds>.',
  ];
}

export const latencyDoctor = subcommand({
  syntax: 'LATENCY DOCTOR',
  summary: 'Sums up the spikes in words.',
  flags: ADMIN,
  tips: TIPS,
  run: ({ reply }, _args, monitoring: Monitoring) => reply.verbatim(`${diagnose(monitoring).join('\n')}\n`),
});

/** A container stands for its subcommands. */
function chooseCommands({ registry }: Host, args: Args): readonly Command[] {
  if (args.count === 2) return registry.used;
  const named = new Set(args.range(2).flatMap((word) => registry.named(word.toString()) ?? []));
  return [...new Set([...named].flatMap((it) => [it, ...it.subcommands]))];
}

/** Pairs of a power of two and the number of calls below it, where that number grows. */
function cumulativeCounts(times: Histogram): number[] {
  const pairs: number[] = [];
  for (let bound = 1, shown = 0; shown < Math.round(times.count); bound *= 2) {
    const count = Math.round(bound > 2 * (times.max + 1) ? times.count : times.countBelow(bound));
    if (count > shown) pairs.push(bound, count);
    shown = count;
  }
  return pairs;
}

export const latencyHistogram = subcommand({
  syntax: 'LATENCY HISTOGRAM [command [command ...]]',
  summary: "Returns the distribution of commands' times, in microseconds.",
  flags: ADMIN,
  tips: TIPS,
  run({ reply }, args, { engine }: Monitoring) {
    const { stats, config } = engine;
    const rows = (config.get('latency-tracking') ? chooseCommands(engine, args) : [])
      .filter(({ id }) => stats.calls[id] > 0)
      .map(({ id, name }) => ({ name, times: stats.timesOf(id) }))
      .filter(({ times }) => times.count > 0);
    reply.map(rows.length);
    for (const { name, times } of rows) {
      const pairs = cumulativeCounts(times);
      reply.text(name);
      reply.map(2);
      reply.text('calls');
      reply.integer(Math.round(times.count));
      reply.text('histogram_usec');
      reply.map(pairs.length / 2);
      for (const figure of pairs) reply.integer(figure);
    }
  },
});
