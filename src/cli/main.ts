// Chooses what the command is to do. Each choice loads only its own code.

import { keepCompiledCode } from '../platform/process/compiled-code';
import { ignoreHarmlessSignals } from '../platform/process/signals';
import { fitV8ToOneCore } from './tuning';

/** Each takes the words after its name, and returns the exit status. */
const SUBCOMMANDS: Readonly<Record<string, (argv: string[]) => Promise<number>>> = {
  cli: async (argv) => (await import('./client')).runClient(argv),
  cluster: async (argv) => (await import('./cluster')).runCluster(argv),
  run: async (argv) => (await import('./run')).runWithServer(argv),
  ttl: async (argv) => (await import('./ttl')).runTtlReport(argv),
};

function asksForUsage([first = '', ...rest]: readonly string[]): boolean {
  const asksForHelp =
    first.startsWith('-') && [first, ...rest].some((word) => word === '-h' || word === '--help');
  return asksForHelp || first === '-v' || first === '--version';
}

async function main(argv: string[]): Promise<void> {
  const [first, ...rest] = argv;
  keepCompiledCode();
  if (Object.hasOwn(SUBCOMMANDS, first)) {
    (await import('./title')).showSubcommand(first);
    process.exitCode = await SUBCOMMANDS[first](rest);
  } else if (asksForUsage(argv)) {
    (await import('./usage')).showUsage();
  } else {
    ignoreHarmlessSignals();
    // It may start the process again, so nothing that is slow to load comes before it.
    fitV8ToOneCore();
    await (await import('./serve')).serve(argv);
  }
}

main(process.argv.slice(2)).catch(async (error: unknown) =>
  (await import('./mistakes')).exitIfMistake(error),
);
