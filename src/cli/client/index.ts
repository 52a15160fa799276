import { createInterface } from 'node:readline';
import { splitWords } from '../../base/bytes/quoting';
import { exitStatusOf } from './exit';
import { toBytes } from './format';
import { loadHistory, MAX_HISTORY_LINES, remember } from './history';
import { complete, describe } from './manual';
import { type Options, parseArguments } from './options';
import { connectTo, labelOf } from './remote';
import { print, Session } from './session';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

/** Returns whether the words asked for help, which needs no server. */
async function answerHelp([first = '', ...topic]: readonly string[]): Promise<boolean> {
  const isHelp = /^(help|\?)$/i.test(first);
  if (isHelp) await print(toBytes(describe(topic)));
  return isHelp;
}

/** Returns false if it stopped at an error. */
async function runLines(session: Session, stopsAtError: boolean): Promise<boolean> {
  const { stdin, stdout } = process;
  const isTyped = stdin.isTTY;
  if (!isTyped) stdin.setEncoding('latin1');
  const terminal = isTyped && {
    output: stdout,
    completer: complete,
    history: loadHistory(),
    historySize: MAX_HISTORY_LINES,
  };
  const lines = createInterface({ input: stdin, crlfDelay: Infinity, ...terminal });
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
      if (words && isTyped) remember(line, words);
      if (!words) await print('Invalid argument(s)\n');
      const succeeded =
        words !== undefined &&
        (words.length === 0 || (await answerHelp(words)) || (await session.run(words)));
      if (!succeeded && stopsAtError) return false;
      prompt();
    }
    return true;
  } finally {
    lines.close();
  }
}

async function converse(options: Options, words: readonly string[]): Promise<number> {
  const { user, db, pass = process.env.REDISCLI_AUTH, exitCode = false } = options;
  if (await answerHelp(words)) return 0;
  const remote = await connectTo(options);
  try {
    const session = new Session(remote, labelOf(options), options.raw ?? !process.stdout.isTTY);
    if (pass !== undefined) await session.prepare(['AUTH', ...(user ? [user] : []), pass].map(toBytes));
    if (db !== undefined) await session.prepare(['SELECT', db]);
    if (options.scan) {
      await session.listKeys(toBytes(options.pattern), options.count);
      return 0;
    }
    const succeeded = await (words.length > 0
      ? session.run(words.map(toBytes))
      : runLines(session, exitCode));
    return succeeded || !exitCode ? 0 : 1;
  } finally {
    remote.close();
  }
}

/** `mayflydb cli`, given the arguments after those words. Returns the exit status. */
export function runClient(argv: string[]): Promise<number> {
  return exitStatusOf(() => {
    const { options, words } = parseArguments(argv);
    return converse(options, words);
  });
}
