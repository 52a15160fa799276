// Chooses what the command is to do. Each choice loads only its own code.

import { keepCompiledCode } from '../platform/process/compiled-code';
import { ignoreHarmlessSignals } from '../platform/process/signals';
import { fitV8ToOneCore } from './tuning';

function asksForUsage([first = '', ...rest]: readonly string[]): boolean {
  const asksForHelp =
    first.startsWith('-') && [first, ...rest].some((word) => word === '-h' || word === '--help');
  return asksForHelp || first === '-v' || first === '--version';
}

async function main(argv: string[]): Promise<void> {
  const [first, ...rest] = argv;
  keepCompiledCode();
  if (first === 'cli' || first === 'run') {
    (await import('./title')).showSubcommand(first);
    const run =
      first === 'cli' ? (await import('./client')).runClient : (await import('./run')).runWithServer;
    process.exitCode = await run(rest);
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
