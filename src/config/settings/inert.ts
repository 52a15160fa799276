// Settings that Redis has and Mayfly does not act on, each with Redis's default. They are kept and shown by
// CONFIG GET, so that existing files and tools go on working. A setting that is declared elsewhere wins.

import { bytes, integer, type Setting, SettingError, text, words, yesNo } from '../setting';

const INERT: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'Expiry follows deadlines, with no periodic task to tune.': {
    hz: '10',
    'dynamic-hz': 'yes',
    'active-expire-effort': '1',
  },
  'Mayfly has its own allocator, and always frees and rehashes in short slices.': {
    activerehashing: 'yes',
    'active-defrag-cycle-max': '25',
    'active-defrag-cycle-min': '1',
    'active-defrag-ignore-bytes': '104857600',
    'active-defrag-max-scan-fields': '1000',
    'active-defrag-threshold-lower': '10',
    'active-defrag-threshold-upper': '100',
    'jemalloc-bg-thread': 'yes',
    'lazyfree-lazy-user-del': 'no',
    'lazyfree-lazy-user-flush': 'no',
    'replica-lazy-flush': 'no',
  },
  'Threads and the process are left to Node and the operating system.': {
    'io-threads': '1',
    'io-threads-do-reads': 'no',
    'server-cpulist': '',
    'bio-cpulist': '',
    'aof-rewrite-cpulist': '',
    'bgsave-cpulist': '',
    'disable-thp': 'yes',
    'oom-score-adj': 'no',
    'oom-score-adj-values': '0 200 800',
    'set-proc-title': 'yes',
    'proc-title-template': '{title} {listen-addr} {server-mode}',
    supervised: 'no',
    'locale-collate': '',
    'socket-mark-id': '0',
    'max-new-connections-per-cycle': '10',
    'max-new-tls-connections-per-cycle': '1',
    'tls-session-caching': 'yes',
    'tls-session-cache-size': '20480',
    'tls-session-cache-timeout': '300',
  },
  'The log goes to standard output or `logfile`, and holds no keys or values.': {
    'always-show-logo': 'no',
    'syslog-enabled': 'no',
    'syslog-ident': 'redis',
    'syslog-facility': 'local0',
    'crash-log-enabled': 'yes',
    'crash-memcheck-enabled': 'yes',
    'hide-user-data-from-log': 'no',
    'ignore-warnings': '',
  },
  'There are no modules.': { 'enable-module-command': 'no' },
  'These tune how Redis writes and checks its files.': {
    'rdb-del-sync-files': 'no',
    'rdb-save-incremental-fsync': 'yes',
    'aof-rewrite-incremental-fsync': 'yes',
    'aof-timestamp-enabled': 'no',
    'aof-use-rdb-preamble': 'yes',
    'no-appendfsync-on-rewrite': 'no',
    'sanitize-dump-payload': 'no',
  },
  'These tune how Redis replicates.': {
    'propagation-error-behavior': 'ignore',
    'repl-disable-tcp-nodelay': 'no',
    'repl-diskless-load': 'disabled',
    'repl-diskless-sync': 'yes',
    'repl-diskless-sync-delay': '5',
    'repl-diskless-sync-max-replicas': '0',
    'repl-rdb-channel': 'yes',
    'replica-full-sync-buffer-limit': '0',
    'replica-ignore-disk-write-errors': 'no',
    'replica-ignore-maxmemory': 'yes',
    'shutdown-timeout': '10',
  },
  'There is no cluster bus.': {
    'cluster-allow-pubsubshard-when-down': 'yes',
    'cluster-allow-reads-when-down': 'no',
    'cluster-allow-replica-migration': 'yes',
    'cluster-announce-bus-port': '0',
    'cluster-announce-hostname': '',
    'cluster-announce-human-nodename': '',
    'cluster-announce-tls-port': '0',
    'cluster-compatibility-sample-ratio': '0',
    'cluster-config-file': 'nodes.conf',
    'cluster-link-sendbuf-limit': '0',
    'cluster-migration-barrier': '1',
    'cluster-node-timeout': '15000',
    'cluster-port': '0',
    'cluster-preferred-endpoint-type': 'ip',
    'cluster-replica-no-failover': 'no',
    'cluster-replica-validity-factor': '10',
    'cluster-require-full-coverage': 'yes',
  },
};

/** Ignoring these would weaken security or durability, so only the default is accepted. */
const UNSUPPORTED: Readonly<Record<string, readonly [accepted: string, reason: string]>> = {
  loadmodule: ['', 'modules cannot be loaded'],
  'tls-cluster': ['no', 'there is no cluster bus to encrypt'],
};

/** Redis's older spellings. */
function aliasesOf(name: string): string[] {
  const older = name.endsWith('-cpulist')
    ? name.replaceAll('-', '_')
    : name.replace(/^(|cluster-)replica/, '$1slave');
  return older === name || /disk-write|full-sync/.test(name) ? [] : [older];
}

/** The default shows which kind of value the setting takes. */
function declareInert(name: string, initial: string, summary: string): Setting<unknown> {
  const common = { summary, aliases: aliasesOf(name), isInert: true };
  if (initial === 'yes' || (initial === 'no' && !/^(supervised|oom-|enable-|sanitize-)/.test(name))) {
    return yesNo({ ...common, default: initial === 'yes' });
  }
  if (/^\d+$/.test(initial)) {
    return (/-(bytes|limit|size)$/.test(name) ? bytes : integer)({ ...common, default: Number(initial) });
  }
  if (name.endsWith('-values')) return words({ ...common, default: initial.split(' ') });
  return text({ ...common, default: initial });
}

function declareUnsupported(name: string, accepted: string, reason: string): Setting<string> {
  return {
    summary: reason,
    default: accepted,
    aliases: aliasesOf(name),
    multiWord: true,
    isDirective: name === 'loadmodule',
    parse(value) {
      if (value.toLowerCase() !== accepted) throw new SettingError(reason);
      return accepted;
    },
    format: (value) => value,
  };
}

export function foreignSettings(): [name: string, setting: Setting<unknown>][] {
  type Entry = [string, Setting<unknown>];
  return [
    ...Object.entries(INERT).flatMap(([reason, defaults]) =>
      Object.entries(defaults).map(([name, initial]): Entry => [name, declareInert(name, initial, reason)]),
    ),
    ...Object.entries(UNSUPPORTED).map(([name, rule]): Entry => [name, declareUnsupported(name, ...rule)]),
  ];
}
