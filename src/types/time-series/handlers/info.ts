import { wrongArity } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { ReplyWriter } from '../../../resp/writer';
import type { Chunk } from '../chunks/chunk';
import type { Chunks } from '../chunks/chunks';
import type { Rule } from '../rules/links';
import { liveLinks } from '../rules/partners';
import { readSeries, type SeriesHandler } from './common';
import { openEntries, openEntry, writeLabels } from './replies';

/** An integer, or what writes another kind of value. */
type Field = Int64 | (() => void);

function writeFields(reply: ReplyWriter, fields: Readonly<Record<string, Field>>): void {
  reply.map(Object.keys(fields).length);
  for (const [name, field] of Object.entries(fields)) {
    reply.simple(name);
    if (typeof field === 'function') field();
    else reply.integer(field);
  }
}

function writeRules(reply: ReplyWriter, rules: readonly Rule[]): void {
  openEntries(reply, rules.length);
  for (const { destination, grid, aggregator } of rules) {
    openEntry(reply, destination, 3);
    reply.integer(grid.duration);
    reply.simple(aggregator.toUpperCase());
    reply.integer(grid.alignment);
  }
}

function writeChunk(reply: ReplyWriter, { count, size, firstTime, lastTime }: Chunk): void {
  writeFields(reply, {
    startTimestamp: count === 0 ? -1 : firstTime,
    endTimestamp: count === 0 ? -1 : lastTime,
    samples: count,
    size,
    bytesPerSample: () => reply.double(count === 0 ? 0 : Math.fround(size / count)),
  });
}

function writeChunks(reply: ReplyWriter, chunks: Chunks): void {
  reply.array(chunks.length);
  for (let index = 0; index < chunks.length; index++) writeChunk(reply, chunks.chunkAt(index));
}

export const info: SeriesHandler = ({ db, reply }, args) => {
  if (args.count > 3) throw wrongArity('ts.info');
  const series = readSeries(db, args.key(1));
  const { samples, chunks, duplicatePolicy, entry } = series;
  const { source, rules } = liveLinks(db, series);
  const first = samples.scan({ from: 0, to: Infinity });
  writeFields(reply, {
    totalSamples: samples.countFrom(0),
    memoryUsage: db.table.bytesOf(entry),
    firstTimestamp: first.next() ? first.time : 0,
    lastTimestamp: chunks.last.lastTime,
    retentionTime: series.retention,
    chunkCount: chunks.length,
    chunkSize: series.chunkSize,
    chunkType: () => reply.simple(chunks.isCompressed ? 'compressed' : 'uncompressed'),
    duplicatePolicy: () => (duplicatePolicy ? reply.simple(duplicatePolicy) : reply.nil()),
    labels: () => writeLabels(reply, series.labels),
    sourceKey: () => reply.bulkOrNil(source),
    rules: () => writeRules(reply, rules),
    ignoreMaxTimeDiff: series.ignoredTime,
    ignoreMaxValDiff: () => reply.double(series.ignoredValue),
    ...(args.is(2, 'DEBUG') && {
      keySelfName: () => reply.bulk(entry.key),
      Chunks: () => writeChunks(reply, chunks),
    }),
  });
};
