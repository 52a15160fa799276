// What `ps` shows in place of the command line. Node cuts a title to the length of the line that it replaces.

import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expandTitleTemplate, type TitleVariables } from '../platform/process/title-template';
import type { ServerConfig } from '../server';
import { withoutSecrets } from './config/flags';

/** "mayflydb", or the name of a link to it, such as "redis-server". */
function programName(): string {
  return basename(process.argv[1], '.js');
}

export function showSubcommand(name: string): void {
  show(`${programName()} ${name}`);
}

/** With `set-proc-title no`, the command line comes back, but for its secrets. */
export function showServer(config: ServerConfig, argv: readonly string[]): void {
  if (!config.get('set-proc-title')) {
    return show(
      [process.argv0, ...process.execArgv, process.argv[1], ...withoutSecrets(config.table, argv)].join(' '),
    );
  }
  const update = (): void =>
    show(expandTitleTemplate(config.get('proc-title-template'), variablesOf(config)));
  config.committed.add((name) => ['proc-title-template', 'port', 'bind'].includes(name) && update());
  update();
}

function variablesOf(config: ServerConfig): TitleVariables {
  const port = config.get('port') || config.get('tls-port');
  const unixsocket = config.get('unixsocket');
  return {
    title: programName(),
    'listen-addr':
      port || !unixsocket ? `${config.get('bind')[0] ?? '*'}:${port}` : `unixsocket:${unixsocket}`,
    'server-mode': config.get('cluster-enabled') ? '[cluster]' : '',
    'config-file': config.file || '-',
    port: config.format('port'),
    'tls-port': config.format('tls-port'),
    unixsocket,
  };
}

function show(title: string): void {
  process.title = title;
  if (process.platform !== 'linux') return;
  try {
    // Node also names the process after the title's first 15 bytes, where `pidof` and `killall` want the program.
    writeFileSync('/proc/self/comm', programName());
  } catch {
    // There may be no /proc.
  }
}
