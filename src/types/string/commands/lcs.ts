import { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import { maxStringBytes } from '../size';
import { contentOf } from '../string';
import { STRING } from '../type';

const NOT_STRINGS = new ReplyError('ERR The specified keys must contain string values');
const LEN_WITH_IDX = new ReplyError('ERR If you want both the length and indexes, please just use IDX.');
const TOO_LARGE = new ReplyError(
  'ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len',
);

/** Bytes that follow each other in both strings. */
interface Run {
  a: number;
  b: number;
  length: number;
}

interface Options {
  lengthOnly: boolean;
  indexes: boolean;
  minRun: number;
  withRunLength: boolean;
}

export const lcs = command({
  syntax: 'LCS key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]',
  summary: 'Finds the longest common subsequence of two strings.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args) {
    const entries = [db.readAny(args.key(1)), db.readAny(args.key(2))];
    if (entries.some((entry) => entry && entry.typeCode !== STRING.code)) throw NOT_STRINGS;
    const [a, b] = entries.map((entry) => (entry ? contentOf(entry) : Slice.empty()));
    const options = readOptions(args);
    if ((a.length + 1) * (b.length + 1) * Uint32Array.BYTES_PER_ELEMENT > maxStringBytes(db)) throw TOO_LARGE;

    const runs = commonRuns(a.view(), b.view());
    const length = runs.reduce((sum, run) => sum + run.length, 0);
    if (options.indexes) replyWithRuns(reply, runs, length, options);
    else if (options.lengthOnly) reply.integer(length);
    else reply.bulk(Slice.of(Buffer.concat(runs.reverse().map((run) => a.part(run.a, run.length).view()))));
  },
});

function readOptions(args: Args): Options {
  const options = { lengthOnly: false, indexes: false, minRun: 0, withRunLength: false };
  for (let i = 3; i < args.count; i++) {
    if (args.is(i, 'LEN')) options.lengthOnly = true;
    else if (args.is(i, 'IDX')) options.indexes = true;
    else if (args.is(i, 'WITHMATCHLEN')) options.withRunLength = true;
    else if (args.is(i, 'MINMATCHLEN')) options.minRun = args.integer(++i);
    else throw SYNTAX_ERROR;
  }
  if (options.lengthOnly && options.indexes) throw LEN_WITH_IDX;
  return options;
}

/** The runs of a longest common subsequence, last first. */
function commonRuns(a: Buffer, b: Buffer): Run[] {
  const width = b.length + 1;
  const lengths = new Uint32Array((a.length + 1) * width);
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1, cell = i * width + 1; j <= b.length; j++, cell++) {
      lengths[cell] =
        a[i - 1] === b[j - 1]
          ? lengths[cell - width - 1] + 1
          : Math.max(lengths[cell - width], lengths[cell - 1]);
    }
  }
  const runs: Run[] = [];
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    const run = { a: i, b: j, length: 0 };
    for (; i > 0 && j > 0 && a[i - 1] === b[j - 1]; run.length++) {
      run.a = --i;
      run.b = --j;
    }
    if (run.length > 0) runs.push(run);
    else if (lengths[(i - 1) * width + j] > lengths[i * width + j - 1]) i--;
    else j--;
  }
  return runs;
}

function replyWithRuns(reply: ReplyWriter, runs: readonly Run[], length: number, options: Options): void {
  const shown = runs.filter((run) => run.length >= options.minRun);
  reply.map(2);
  reply.text('matches');
  reply.array(shown.length);
  for (const run of shown) {
    reply.array(options.withRunLength ? 3 : 2);
    for (const start of [run.a, run.b]) {
      reply.array(2);
      reply.integer(start);
      reply.integer(start + run.length - 1);
    }
    if (options.withRunLength) reply.integer(run.length);
  }
  reply.text('len');
  reply.integer(length);
}
