import { createInterface } from 'node:readline';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { splitWords } from '../../base/bytes/quoting';
import { MAX_PORT } from '../../engine/settings/setting';
import { formatAddress } from '../../platform/network/peer';
import { toBytes } from './format';
import { ClientError, connectTo } from './remote';
import { print, Session } from './session';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

interface Options {
  readonly host: string;
  readonly port: number;
  readonly socket?: string;
  readonly pass?: string;
  readonly user?: string;
  readonly db?: string;
  readonly raw?: boolean;
  readonly exitCode?: boolean;
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new InvalidArgumentError(`A port is a number up to ${MAX_PORT}.`);
}

function commandLine(): Command {
  return new Command('mayflydb cli')
    .description('Runs one command, or those typed at a prompt or given on standard input.')
    .argument('[command...]')
    .helpOption('--help', 'print this help')
    .option('-h, --host <host>', "the server's host", '127.0.0.1')
    .option('-p, --port <port>', "the server's port", parsePort, 6379)
    .option('-s, --socket <path>', "the server's Unix socket, in place of host and port")
    .option('-a, --pass <password>', 'the password; REDISCLI_AUTH keeps it off the command line')
    .option('--user <name>', 'the ACL user')
    .option('-n, --db <number>', 'the database')
    .option('--raw', 'print bare values, as when the output is not a terminal')
    .option('--no-raw', 'print types and quotes, as on a terminal')
    .option('-e, --exit-code', 'stop with status 1 at an error reply')
    .passThroughOptions()
    .exitOverride();
}

/** Returns false if it stopped at an error. */
async function runLines(session: Session, stopsAtError: boolean): Promise<boolean> {
  const { stdin, stdout } = process;
  const isTyped = stdin.isTTY;
  if (!isTyped) stdin.setEncoding('latin1');
  const lines = createInterface({ input: stdin, output: isTyped ? stdout : undefined, crlfDelay: Infinity });
  // The prompt takes Ctrl-C for itself, but it should also end a command that blocks or streams.
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  let isOpen = true;
  lines.on('close', () => {
    isOpen = false;
  });
  const prompt = (): void => {
    lines.setPrompt(session.prompt);
    if (isTyped && isOpen) lines.prompt();
  };
  try {
    prompt();
    for await (const line of lines) {
      const words = splitWords(isTyped ? toBytes(line) : line.replace(BYTE_ORDER_MARK, ''));
      if (words && /^(quit|exit)$/i.test(words[0])) break;
      if (!words) await print('Invalid argument(s)\n');
      const succeeded = words !== undefined && (words.length === 0 || (await session.run(words)));
      if (!succeeded && stopsAtError) return false;
      prompt();
    }
    return true;
  } finally {
    lines.close();
  }
}

async function converse(options: Options, words: readonly string[]): Promise<number> {
  const { host, port, socket, user, db, pass = process.env.REDISCLI_AUTH, exitCode = false } = options;
  const label = socket ?? formatAddress(host, port);
  const remote = await connectTo(socket ? { path: socket } : { host, port }, label);
  try {
    const session = new Session(remote, label, options.raw ?? !process.stdout.isTTY);
    if (pass !== undefined) await session.prepare(['AUTH', ...(user ? [user] : []), pass].map(toBytes));
    if (db !== undefined) await session.prepare(['SELECT', db]);
    const succeeded = await (words.length > 0
      ? session.run(words.map(toBytes))
      : runLines(session, exitCode));
    return succeeded || !exitCode ? 0 : 1;
  } finally {
    remote.close();
  }
}

/** `mayflydb cli`, given the arguments after those words. Returns the exit status. */
export async function runClient(argv: string[]): Promise<number> {
  // A reader such as `head` may leave before the output ends.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit(0);
  });
  try {
    const program = commandLine().parse(argv, { from: 'user' });
    return await converse(program.opts<Options>(), program.args);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (!(error instanceof ClientError)) throw error;
    process.stderr.write(`${error.message}\n`);
    return 1;
  }
}
