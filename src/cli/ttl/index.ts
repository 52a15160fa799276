import { Command, InvalidArgumentError } from 'commander';
import { exitStatusOf } from '../client/exit';
import { toBytes } from '../client/format';
import { ClientError, type Reach, withReachOptions, withUrl } from '../client/options';
import { Census } from './census';
import { surveyServer } from './live';
import { ProgressBar } from './progress';
import { reportOn, toJson } from './report';
import type { Origin, Survey } from './source';
import { toText, withoutControls } from './text';

interface Options extends Reach {
  readonly pattern: string;
  readonly separator: string;
  readonly depth: number;
  readonly top: number;
  readonly json?: boolean;
}

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a number from 1 up.');
}

function parseSeparator(text: string): string {
  if (text !== '') return text;
  throw new InvalidArgumentError('Expected at least one character.');
}

function commandLine(): Command {
  const program = new Command('mayflydb ttl')
    .description(
      'Reports what never expires, and when the rest falls due, in every database or in that of -n.',
    )
    .argument('[source]', "an RDB file, or a server's URL (default: the server that the options name)");
  return withReachOptions(program)
    .option('--pattern <glob>', 'count only these keys', '*')
    .option('--separator <text>', 'what ends a prefix', parseSeparator, ':')
    .option('--depth <number>', 'how many separators a prefix takes in', parseCount, 1)
    .option('--top <number>', 'how many prefixes to list', parseCount, 20)
    .option('--json', 'print JSON');
}

async function report(argv: string[]): Promise<number> {
  const program = commandLine().parse(argv, { from: 'user' });
  const [source] = program.args;
  const isUrl = /^\w+:\/\//.test(source ?? '');
  const options = withUrl({ ...(isUrl && { url: source }), ...program.opts<Options>() });
  if (!/^\d+$/.test(options.db ?? '0')) throw new ClientError('A database is a number from 0 up');
  const census = new Census(toBytes(options.separator), options.depth);
  const bar = new ProgressBar(process.stderr);
  const survey: Survey = {
    db: options.db === undefined ? undefined : Number(options.db),
    pattern: toBytes(options.pattern),
    add: (sighting) => census.add(sighting),
    progress: (share) => bar.show(share),
  };
  const reading = source === undefined || isUrl ? surveyServer(options, survey) : readFile(source, survey);
  const origin = await reading.catch(disarm).finally(() => bar.clear());
  process.stdout.write(`${(options.json ? toJson : toText)(reportOn(census, origin, options.top))}\n`);
  return 0;
}

/** It takes the whole server's code, which a live report does without. */
async function readFile(path: string, survey: Survey): Promise<Origin> {
  return (await import('./file')).surveyFile(path, survey);
}

function disarm(error: unknown): never {
  throw error instanceof ClientError ? new ClientError(withoutControls(error.message)) : error;
}

/** `mayflydb ttl`, given the arguments after those words. Returns the exit status. */
export function runTtlReport(argv: string[]): Promise<number> {
  return exitStatusOf(() => report(argv));
}
