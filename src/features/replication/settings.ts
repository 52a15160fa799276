import { INT32_MAX } from '../../base/numbers/int64';
import {
  bytes,
  custom,
  integer,
  MAX_PORT,
  portNumber,
  SettingError,
  text,
  words,
  yesNo,
} from '../../engine/settings/setting';
import { VERSION_PATTERN } from './foreign/release';

/** A name or an IP address. It is shown in INFO and written to config files as it is. */
export const HOST_PATTERN: RegExp = /^[\w.:%-]{1,255}$/;

function parsePrimary(value: string): string {
  if (/^(no one)?$/i.test(value)) return '';
  const [host, port, ...rest] = value.split(' ');
  if (port === undefined || rest.length > 0) throw new SettingError('takes a host and a port');
  if (!HOST_PATTERN.test(host)) throw new SettingError('Invalid master host');
  if (!/^\d+$/.test(port) || Number(port) > MAX_PORT) throw new SettingError('Invalid master port');
  return `${host} ${Number(port)}`;
}

export const settings = {
  replicaof: custom({
    summary: 'The host and port of the primary to follow. REPLICAOF changes it.',
    default: '',
    aliases: ['slaveof'],
    omitsEmpty: true,
    access: 'fixed',
    multiWord: true,
    parse: parsePrimary,
    format: (value) => value,
  }),
  masterauth: text({
    summary: 'The password that a replica gives its primary.',
    default: '',
    secret: true,
    aliases: ['primaryauth'],
  }),
  masteruser: text({
    summary: 'The user that it logs in as; empty for the default.',
    default: '',
    secret: true,
    aliases: ['primaryuser'],
  }),
  'replica-read-only': yesNo({
    summary: "Whether a replica refuses its clients' writes.",
    default: true,
    aliases: ['slave-read-only'],
  }),
  'replica-serve-stale-data': yesNo({
    summary: 'Whether a replica answers reads while it has no link to its primary.',
    default: true,
    aliases: ['slave-serve-stale-data'],
  }),
  'replica-priority': integer({
    summary: 'Sentinel promotes the replica with the lowest, and never one with 0.',
    default: 100,
    max: INT32_MAX,
    aliases: ['slave-priority'],
  }),
  'replica-announced': yesNo({ summary: 'Whether Sentinel tells clients of this replica.', default: true }),
  'replica-announce-ip': text({
    summary: 'The host that a replica says it has; empty for the one that it connects from.',
    default: '',
    aliases: ['slave-announce-ip'],
  }),
  'replica-announce-port': portNumber({
    summary: 'The port that it says it has; 0 for its own.',
    default: 0,
    aliases: ['slave-announce-port'],
  }),
  'repl-backlog-size': bytes({
    summary: 'How much of the stream of writes is kept for replicas that reconnect.',
    default: 1024 * 1024,
    min: 1,
  }),
  'repl-backlog-ttl': integer({
    summary: 'Seconds without replicas before a primary frees that; 0 for never.',
    default: 3600,
  }),
  'repl-ping-replica-period': integer({
    summary: "Seconds between a primary's pings.",
    default: 10,
    min: 1,
    max: INT32_MAX,
    aliases: ['repl-ping-slave-period'],
  }),
  'repl-timeout': integer({
    summary: 'Seconds of silence before either end drops a link.',
    default: 60,
    min: 1,
    max: INT32_MAX,
  }),
  'min-replicas-to-write': integer({
    summary: 'A primary refuses writes while it has fewer good replicas than this.',
    default: 0,
    max: INT32_MAX,
    aliases: ['min-slaves-to-write'],
  }),
  'min-replicas-max-lag': integer({
    summary: 'Seconds since its last report for which a replica counts as good; 0 turns the check off.',
    default: 10,
    max: INT32_MAX,
    aliases: ['min-slaves-max-lag'],
  }),
  'repl-redis-version': custom({
    summary:
      'The version of the replicas that are Redis, which do not tell it. They are cut off from what is newer.',
    default: 'auto',
    parse(value) {
      if (!/^auto$/i.test(value) && !VERSION_PATTERN.test(value))
        throw new SettingError('takes auto, or a version such as 8.6');
      return value.toLowerCase();
    },
    format: (value) => value,
  }),
  'repl-redis-modules': words({
    summary:
      'The modules that all replicas that are Redis have, as MODULE LIST names them. They are cut off from the data of any other.',
    default: [],
  }),
  'tls-replication': yesNo({
    summary: 'Whether a replica connects to its primary with TLS.',
    default: false,
  }),
};
