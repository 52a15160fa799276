import { Command } from 'commander';
import { MAYFLY_VERSION, REDIS_VERSION } from '../base/version';
import { CATALOG } from '../server';

const EXAMPLES = `
Examples:
  mayflydb                                 serve 127.0.0.1:6379
  mayflydb --port 6380 --save ''           another port, and no snapshots
  mayflydb redis.conf --loglevel warning   a flag overrides the file
  mayflydb cli -p 6380 get greeting        send one command
  mayflydb cluster --shards 4              a Redis Cluster, with a process for each shard
  mayflydb ttl dump.rdb                    report on the TTLs in a file, or in a server
  mayflydb run -- npm test                 run tests, with the server's address in REDIS_URL`;

const program: Command = new Command('mayflydb')
  .description('A Redis-compatible in-memory server, with key and hash-field expiry on time.')
  .usage('[redis.conf] [--setting value ...]')
  .version(`Mayfly v=${MAYFLY_VERSION} (Redis ${REDIS_VERSION})`, '-v, --version', 'print the version')

  .argument('[settings...]')
  .allowUnknownOption()
  .enablePositionalOptions()
  .passThroughOptions()
  .addHelpText('after', () => `${EXAMPLES}\n\nSettings:\n${describeSettings()}`)
  .action(() => program.help());

program.command('cli').description('talk to a server, as redis-cli does').helpOption(false);
program.command('cluster').description('run a Redis Cluster on this machine').helpOption(false);
program
  .command('ttl')
  .description('report what never expires, and when the rest falls due')
  .helpOption(false);
program.command('run').description('serve for as long as a command runs').helpOption(false);

function describeSettings(): string {
  const help = program.createHelp();
  help.prepareContext({ helpWidth: process.stdout.columns ?? 110 });
  const names = Object.keys(CATALOG.settings.own).sort();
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

/** Answers --help or --version, and ends the process. */
export function showUsage(): void {
  program.parse();
}
