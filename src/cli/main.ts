import { Command } from 'commander';
import { StartupError } from '../base/errors';
import { MAYFLY_VERSION, REDIS_VERSION } from '../base/version';
import { ConfigError } from '../engine/settings/config';
import { CATALOG } from '../server';
import { runClient } from './client';
import { runWithServer } from './run';
import { serve } from './serve';
import { showSubcommand } from './title';

const EXAMPLES = `
Examples:
  mayflydb                                 serve 127.0.0.1:6379
  mayflydb --port 6380 --save ''           another port, and no snapshots
  mayflydb redis.conf --loglevel warning   a flag overrides the file
  mayflydb cli -p 6380 get greeting        send one command
  mayflydb run -- npm test                 run tests, with the server's address in REDIS_URL`;

const program: Command = new Command('mayflydb')
  .description('A Redis-compatible in-memory server, with key and hash-field expiry on time.')
  .usage('[redis.conf] [--setting value ...]')
  .version(`Mayfly v=${MAYFLY_VERSION} (Redis ${REDIS_VERSION})`, '-v, --version', 'print the version')
  // Settings follow redis-server's rules for repeats, order and dashes, so they are passed on as they are.
  .argument('[settings...]')
  .allowUnknownOption()
  .enablePositionalOptions()
  .passThroughOptions()
  .addHelpText('after', () => `${EXAMPLES}\n\nSettings:\n${describeSettings()}`)
  .action(serve);

const SUBCOMMANDS = [
  { name: 'cli', summary: 'talk to a server, as redis-cli does', run: runClient },
  { name: 'run', summary: 'serve for as long as a command runs', run: runWithServer },
];

// Each reads its own words.
for (const { name, summary, run } of SUBCOMMANDS) {
  program
    .command(name)
    .description(summary)
    .helpOption(false)
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => {
      showSubcommand(name);
      process.exitCode = await run(process.argv.slice(3));
    });
}

function describeSettings(): string {
  const help = program.createHelp();
  help.prepareContext({ helpWidth: process.stdout.columns ?? 110 });
  const names = Object.keys(CATALOG.settings.own);
  const width = Math.max(...names.map((name) => `--${name}`.length));
  return names
    .map((name) => {
      const setting = CATALOG.settings.of(name);
      const initial = setting.format(setting.default);
      return help.formatItem(
        `--${name}`,
        width,
        setting.summary + (initial && ` (default: ${initial})`),
        help,
      );
    })
    .join('\n');
}

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
  program.error(`mayflydb: ${error.message}`);
});
