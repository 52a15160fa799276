// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import { lazyCommand, lazySubcommand } from '../../engine/modules/lazy';
import { keysAfterStreams } from './read-keys';

const POLICY_SYNTAX = '[KEEPREF | DELREF | ACKED]';
const TRIM_SYNTAX = '<MAXLEN | MINID> [= | ~] threshold [LIMIT count]';
const LIMITS = '[COUNT count] [MAXCOUNT maxcount] [MAXSIZE maxsize]';
const STREAMS = 'STREAMS key [key ...] id [id ...]';

export const xadd = lazyCommand({
  syntax: `XADD key [NOMKSTREAM] ${POLICY_SYNTAX} [IDMPAUTO producer-id | IDMP producer-id idempotent-id] [${TRIM_SYNTAX}] <* | id> field value [field value ...]`,
  summary:
    'Appends an entry to a stream, unless its producer has sent it before, and optionally trims the stream.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  tips: ['nondeterministic_output'],
});

export const xclaim = lazyCommand({
  syntax:
    'XCLAIM key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID lastid]',
  summary: 'Hands pending entries that have been idle long enough to a consumer.',
  flags: Flag.Write | Flag.Fast,
  tips: ['nondeterministic_output'],
});

export const xautoclaim = lazyCommand({
  syntax: 'XAUTOCLAIM key group consumer min-idle-time start [COUNT count] [JUSTID]',
  summary: 'Walks the pending entries, and hands those that have been idle long enough to a consumer.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
  tips: ['nondeterministic_output'],
});

export const xtrim = lazyCommand({
  syntax: `XTRIM key ${TRIM_SYNTAX} ${POLICY_SYNTAX}`,
  summary: 'Removes the oldest entries of a stream.',
  flags: Flag.Write | Flag.Quick,
  keys: 'RW delete',
  tips: ['nondeterministic_output'],
});

export const xdel = lazyCommand({
  syntax: 'XDEL key id [id ...]',
  summary: 'Removes entries from a stream.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
});

export const xdelex = lazyCommand({
  syntax: `XDELEX key ${POLICY_SYNTAX} IDS numids id [id ...]`,
  summary: 'Removes entries from a stream, with regard to the groups that have them pending.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
});

export const xackdel = lazyCommand({
  syntax: `XACKDEL key group ${POLICY_SYNTAX} IDS numids id [id ...]`,
  summary: 'Acknowledges entries, and removes them from their stream.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW update delete',
});

export const xlen = lazyCommand({
  syntax: 'XLEN key',
  summary: 'Returns the number of entries in a stream.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
});

export const xrange = lazyCommand({
  syntax: 'XRANGE key start end [COUNT count]',
  summary: 'Returns the entries between two IDs.',
  flags: Flag.ReadOnly | Flag.Quick,
});

export const xrevrange = lazyCommand({
  syntax: 'XREVRANGE key end start [COUNT count]',
  summary: 'Returns the entries between two IDs, newest first.',
  flags: Flag.ReadOnly | Flag.Quick,
});

export const xsetid = lazyCommand({
  syntax: 'XSETID key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]',
  summary: "Sets a stream's last ID and the counters behind its groups' lag.",
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
});

export const xgroupCreate = lazySubcommand({
  syntax: 'XGROUP CREATE key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]',
  summary: 'Creates a consumer group that reads on from an ID.',
  flags: Flag.Write | Flag.DenyOom,
  keys: 'RW insert',
});

export const xgroupSetid = lazySubcommand({
  syntax: 'XGROUP SETID key group <id | $> [ENTRIESREAD entries-read]',
  summary: 'Makes a consumer group read on from another ID.',
  flags: Flag.Write,
});

export const xgroupDestroy = lazySubcommand({
  syntax: 'XGROUP DESTROY key group',
  summary: 'Removes a consumer group, with its consumers and pending entries.',
  flags: Flag.Write,
  keys: 'RW delete',
});

export const xgroupCreateconsumer = lazySubcommand({
  syntax: 'XGROUP CREATECONSUMER key group consumer',
  summary: 'Adds a consumer to a group.',
  flags: Flag.Write | Flag.DenyOom,
  keys: 'RW insert',
});

export const xgroupDelconsumer = lazySubcommand({
  syntax: 'XGROUP DELCONSUMER key group consumer',
  summary: 'Removes a consumer, and returns how many pending entries went with it.',
  flags: Flag.Write,
  keys: 'RW delete',
});

export const xcfgset = lazyCommand({
  syntax: 'XCFGSET key [IDMP-DURATION duration] [IDMP-MAXSIZE maxsize]',
  summary:
    'Sets for how long a stream remembers idempotent IDs, and how many. A change makes it forget them.',
  flags: Flag.Write | Flag.Fast,
});

export const xidmprecord = lazyCommand({
  syntax: 'XIDMPRECORD key pid iid stream-id',
  summary: "Has a stream remember an entry under a producer's idempotent ID. For the log and replicas.",
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
});

export const xinfoConsumers = lazySubcommand({
  syntax: 'XINFO CONSUMERS key group',
  summary: "Describes a group's consumers.",
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
});

export const xinfoGroups = lazySubcommand({
  syntax: 'XINFO GROUPS key',
  summary: "Describes a stream's consumer groups.",
  flags: Flag.ReadOnly,
});

export const xinfoStream = lazySubcommand({
  syntax: 'XINFO STREAM key [FULL [COUNT count]]',
  summary: 'Describes a stream, and with FULL its entries, groups and consumers.',
  flags: Flag.ReadOnly,
});

export const xack = lazyCommand({
  syntax: 'XACK key group id [id ...]',
  summary: 'Marks entries as done with, so that they are no longer pending.',
  flags: Flag.Write | Flag.Fast,
});

export const xpending = lazyCommand({
  syntax: 'XPENDING key group [[IDLE min-idle-time] start end count [consumer]]',
  summary: "Sums up or lists a group's entries that were delivered and not acknowledged.",
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
});

export const xread = lazyCommand({
  syntax: `XREAD ${LIMITS} [BLOCK milliseconds] ${STREAMS}`,
  summary: 'Returns the entries after given IDs, and can wait for some.',
  flags: Flag.ReadOnly | Flag.Blocking | Flag.Quick,
  ...keysAfterStreams(1),
});

export const xreadgroup = lazyCommand({
  syntax: `XREADGROUP GROUP group consumer ${LIMITS} [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] ${STREAMS}`,
  summary:
    "Gives a consumer its group's idle and new entries, or its own pending ones, and can wait for some.",
  flags: Flag.Write | Flag.Blocking | Flag.Quick,
  ...keysAfterStreams(4),
});

export const xnack = lazyCommand({
  syntax: 'XNACK key group <SILENT | FAIL | FATAL> IDS numids id [id ...] [RETRYCOUNT count] [FORCE]',
  summary: 'Gives pending entries back to their group, for any consumer to claim at once.',
  flags: Flag.Write | Flag.Fast,
});
