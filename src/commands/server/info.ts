import { MAYFLY_VERSION, REDIS_VERSION } from '../../base/version';
import { Category, command, DATALESS, Flag } from '../../engine/command';
import type { Engine } from '../../engine/engine';
import type { InfoFields } from '../../engine/service';
import { countKeys } from '../../keyspace/traversal';

const SECTIONS: Readonly<Record<string, (engine: Engine) => InfoFields>> = {
  Server: ({ config, runId }) => ({
    redis_version: REDIS_VERSION,
    mayfly_version: MAYFLY_VERSION,
    process_id: process.pid,
    run_id: runId,
    tcp_port: config.get('port'),
  }),
  Clients: ({ clients, blocking }) => ({
    connected_clients: clients.size,
    blocked_clients: blocking.waits.size,
    total_blocking_keys: blocking.keys.size,
  }),
  Memory: ({ keyspace }) => ({ used_memory: keyspace.storage.memory.usedBytes }),
  Persistence: () => ({}),
  Stats: ({ stats, keyspace }) => ({
    total_commands_processed: stats.commands,
    total_error_replies: stats.errorReplies,
    expired_subkeys: keyspace.stats.expiredMembers,
    expired_keys: keyspace.stats.expiredKeys,
    keyspace_hits: keyspace.stats.hits,
    keyspace_misses: keyspace.stats.misses,
  }),
  Replication: () => ({}),
  Cluster: () => ({}),
  Keyspace: ({ keyspace }) =>
    Object.fromEntries(
      keyspace.databases
        .filter((db) => db.table.size > 0)
        .map((db) => [`db${db.id}`, `keys=${countKeys(db)},expires=${db.table.timedKeys}`]),
    ),
};

export const info = command({
  syntax: 'INFO [section [section ...]]',
  summary: 'Describes the server and its counters.',
  flags: DATALESS,
  categories: Category.Dangerous,
  run({ engine, reply }, args) {
    const wanted = args.range(1).map((word) => word.toString().toLowerCase());
    const shown = Object.keys(SECTIONS).filter(
      (title) => wanted.length === 0 || wanted.includes(title.toLowerCase()),
    );
    const sections = shown.map((title) => {
      const fields = { ...SECTIONS[title](engine) };
      for (const service of engine.services.values())
        Object.assign(fields, service.info?.(title.toLowerCase()));
      return [`# ${title}`, ...Object.entries(fields).map(([name, value]) => `${name}:${value}`), ''].join(
        '\r\n',
      );
    });
    reply.verbatim(sections.join('\r\n'));
  },
});

export const time = command({
  syntax: 'TIME',
  summary: "Returns the server's time.",
  flags: DATALESS | Flag.Fast,
  tips: ['nondeterministic_output'],
  run({ db, reply }) {
    const { now } = db.keyspace;
    reply.texts([String(Math.floor(now / 1000)), String((now % 1000) * 1000)]);
  },
});
