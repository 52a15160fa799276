// Settings that Redis has and Mayfly does not act on, each with Redis's default. They are kept and shown by
// CONFIG GET, so that existing files and tools go on working. A setting that is declared elsewhere wins.

import {
  bytes,
  integer,
  oneOf,
  type Setting,
  SettingError,
  type Settings,
  text,
  words,
  yesNo,
} from '../../engine/settings/setting';

/** It shows which kind of value the setting takes. Of `choices`, the first is the default. */
type Default = boolean | number | string | { bytes: number } | { words: string[] } | { choices: string[] };

const INERT: Readonly<Record<string, Readonly<Record<string, Default>>>> = {
  'Expiry follows deadlines, with no periodic task to tune.': {
    hz: 10,
    'dynamic-hz': true,
    'active-expire-effort': 1,
  },
  'Mayfly has its own allocator, and always frees and rehashes in short slices.': {
    activerehashing: true,
    'active-defrag-cycle-max': 25,
    'active-defrag-cycle-min': 1,
    'active-defrag-cycle-us': 500,
    'active-defrag-ignore-bytes': { bytes: 104857600 },
    'active-defrag-max-scan-fields': 1000,
    'active-defrag-threshold-lower': 10,
    'active-defrag-threshold-upper': 100,
    'jemalloc-bg-thread': true,
    'lazyfree-lazy-user-del': false,
    'lazyfree-lazy-user-flush': false,
    'replica-lazy-flush': false,
  },
  'Threads and the process are left to Node and the operating system.': {
    'io-threads': 1,
    'io-threads-do-reads': false,
    'vset-force-single-threaded-execution': false,
    'server-cpulist': '',
    'bio-cpulist': '',
    'aof-rewrite-cpulist': '',
    'bgsave-cpulist': '',
    'disable-thp': true,
    'oom-score-adj': { choices: ['no', 'yes', 'relative', 'absolute'] },
    'oom-score-adj-values': { words: ['0', '200', '800'] },
    supervised: { choices: ['no', 'upstart', 'systemd', 'auto'] },
    'locale-collate': '',
    lookahead: 16,
    'prefetch-batch-max-size': 16,
    mptcp: false,
    'socket-mark-id': 0,
    'max-new-connections-per-cycle': 10,
    'max-new-tls-connections-per-cycle': 1,
    'tls-session-caching': true,
    'tls-session-cache-size': { bytes: 20480 },
    'tls-session-cache-timeout': 300,
  },
  'The log goes to standard output or `logfile`, and holds no keys or values.': {
    'always-show-logo': false,
    'syslog-enabled': false,
    'syslog-ident': 'redis',
    'syslog-facility': 'local0',
    'crash-log-enabled': true,
    'crash-memcheck-enabled': true,
    'hide-user-data-from-log': false,
    'ignore-warnings': '',
    'log-format': { choices: ['legacy', 'logfmt', 'json'] },
    'log-timestamp-format': { choices: ['legacy', 'iso8601', 'milliseconds'] },
  },
  'Modules are built in, and no others can be loaded.': {
    'enable-module-command': { choices: ['no', 'yes', 'local'] },
  },
  'Mayfly always gives its name as Redis.': { 'extended-redis-compatibility': false },
  'Hashes have no templates.': {
    'hash-min-template-entries': 0,
    'hash-max-template-entries': 0,
    'hash-rdb-load-min-template-entries': 0,
    'hash-rdb-load-max-template-entries': 0,
    'hash-rdb-load-template-disassembly-threshold': 0,
  },
  'Search runs on the main thread, and leaves no garbage to collect.': {
    'search-bg-index-sleep-gap': 100,
    'search-conn-per-shard': 0,
    'search-cursor-reply-threshold': 1,
    'search-enable-unstable-features': false,
    'search-fork-gc-clean-threshold': 100,
    'search-fork-gc-retry-interval': 5,
    'search-fork-gc-run-interval': 30,
    'search-fork-gc-sleep-before-exit': 0,
    'search-gc-scan-size': 100,
    'search-indexer-yield-every-ops': 1000,
    'search-io-threads': 1,
    'search-max-doctablesize': 1000000,
    'search-min-operation-workers': 4,
    'search-no-gc': false,
    'search-no-mem-pools': false,
    'search-on-oom': { choices: ['return', 'fail', 'ignore'] },
    'search-partial-indexed-docs': false,
    'search-raw-docid-encoding': false,
    'search-threads': 20,
    'search-tiered-hnsw-buffer-limit': 1024,
    'search-topology-validation-timeout': 30000,
    'search-union-iterator-heap': 20,
    'search-vss-max-resize': 0,
    'search-workers': 0,
    'search-workers-priority-bias-threshold': 1,
  },
  'There is no RDMA.': {
    'rdma-bind': { words: [] },
    'rdma-completion-vector': '-1',
    'rdma-rx-size': { bytes: 1048576 },
  },
  'These tune how Redis writes and checks its files.': {
    'rdb-del-sync-files': false,
    'rdb-version-check': { choices: ['strict', 'relaxed'] },
    'rdb-save-incremental-fsync': true,
    'aof-rewrite-incremental-fsync': true,
    'aof-load-corrupt-tail-max-size': 0,
    'aof-timestamp-enabled': false,
    'aof-use-rdb-preamble': true,
    'loading-process-events-interval-bytes': { bytes: 2097152 },
    'no-appendfsync-on-rewrite': false,
    'sanitize-dump-payload': { choices: ['no', 'yes', 'clients'] },
  },
  'These tune how Redis replicates.': {
    'propagation-error-behavior': { choices: ['ignore', 'panic', 'panic-on-replicas'] },
    'repl-disable-tcp-nodelay': false,
    'repl-diskless-load': { choices: ['disabled', 'on-empty-db', 'swapdb', 'flushdb', 'flush-before-load'] },
    'repl-diskless-sync': true,
    'repl-diskless-sync-delay': 5,
    'repl-diskless-sync-max-replicas': 0,
    'repl-mptcp': false,
    'repl-rdb-channel': true,
    'dual-channel-replication-enabled': false,
    'replica-full-sync-buffer-limit': { bytes: 0 },
    'replica-ignore-disk-write-errors': false,
    'replica-ignore-maxmemory': true,
  },
  "The cluster is Redis's, without Valkey's additions and without sampling.": {
    'cluster-announce-client-ipv4': '',
    'cluster-announce-client-ipv6': '',
    'cluster-announce-client-port': 0,
    'cluster-announce-client-tls-port': 0,
    'cluster-compatibility-sample-ratio': 0,
    'cluster-slot-migration-log-max-len': 1000,
    'slot-migration-max-failover-repl-bytes': '0',
  },
};

/** Ignoring these would weaken security or durability, or mislead clients, so only the default is accepted. */
const UNSUPPORTED: Readonly<Record<string, readonly [accepted: string, reason: string]>> = {
  'search-ext-load': ['', 'search has no extensions'],
  'search-friso-ini': ['', "Chinese is cut into words by Node's own dictionary"],
  'lua-enable-deprecated-api': ['no', 'scripts have no getfenv, setfenv or newproxy'],
  'lua-enable-insecure-api': ['no', 'scripts have no getfenv, setfenv or newproxy'],
  'hash-seed': ['', "the hash of keys always has a secret seed, so SCAN's order is each server's own"],
  'cluster-databases': ['1', 'a cluster has one database'],
  'rdma-port': ['0', 'there is no RDMA'],
  unixsocketgroup: ['', "the socket gets the process's group"],
};

/** Redis's older spellings. */
function aliasesOf(name: string): string[] {
  const older = name.endsWith('-cpulist')
    ? name.replaceAll('-', '_')
    : name.replace(/^(|cluster-)replica/, '$1slave');
  return older === name || /disk-write|full-sync/.test(name) ? [] : [older];
}

function declareInert(name: string, initial: Default, summary: string): Setting<unknown> {
  const common = { summary, aliases: aliasesOf(name), isInert: true };
  if (typeof initial === 'boolean') return yesNo({ ...common, default: initial });
  if (typeof initial === 'number') return integer({ ...common, default: initial });
  if (typeof initial === 'string') return text({ ...common, default: initial });
  if ('bytes' in initial) return bytes({ ...common, default: initial.bytes });
  if ('words' in initial) return words({ ...common, default: initial.words });
  return oneOf(initial.choices, { ...common, default: initial.choices[0] });
}

function declareUnsupported(name: string, accepted: string, reason: string): Setting<string> {
  return {
    summary: reason,
    default: accepted,
    aliases: aliasesOf(name),
    multiWord: true,
    parse(value) {
      if (value.toLowerCase() !== accepted) throw new SettingError(reason);
      return accepted;
    },
    format: (value) => value,
  };
}

export function foreignSettings(): Settings {
  type Entry = [string, Setting<unknown>];
  return Object.fromEntries([
    ...Object.entries(INERT).flatMap(([reason, defaults]) =>
      Object.entries(defaults).map(([name, initial]): Entry => [name, declareInert(name, initial, reason)]),
    ),
    ...Object.entries(UNSUPPORTED).map(([name, rule]): Entry => [name, declareUnsupported(name, ...rule)]),
  ]);
}
