import { INT32_MAX } from '../../base/numbers/int64';
import {
  bytes,
  custom,
  integer,
  parseBytes,
  portNumber,
  SettingError,
  text,
  words,
  yesNo,
} from '../../engine/settings/setting';
import { TLS_SETTINGS } from './tls-settings';

const MB = 1024 * 1024;
const MAX_MODE = 0o777;

/** A limit of 0 is none. */
export interface OutputLimit {
  readonly hardBytes: number;
  readonly softBytes: number;
  readonly softSeconds: number;
}

export type OutputLimits = Readonly<Record<'normal' | 'slave' | 'pubsub', OutputLimit>>;

/** Changes only the classes of client that the text names. */
function parseOutputLimits(value: string, current: OutputLimits): OutputLimits {
  const given = value.toLowerCase().split(' ').filter(Boolean);
  if (given.length % 4 !== 0)
    throw new SettingError('Wrong number of arguments in buffer limit configuration.');
  const limits = { ...current };
  for (let i = 0; i < given.length; i += 4) {
    const [name, hard, soft, seconds] = given.slice(i, i + 4);
    const kind = name === 'replica' ? 'slave' : name;
    if (kind !== 'normal' && kind !== 'slave' && kind !== 'pubsub') {
      throw new SettingError('Invalid client class specified in buffer limit configuration.');
    }
    if (!/^(\d+[kmg]?b? ){2}\d{1,18}$/.test(`${hard} ${soft} ${seconds}`)) {
      throw new SettingError('Error in hard, soft or soft_seconds setting in buffer limit configuration.');
    }
    limits[kind] = { hardBytes: parseBytes(hard), softBytes: parseBytes(soft), softSeconds: Number(seconds) };
  }
  return limits;
}

export const settings = {
  port: portNumber({
    summary: 'The TCP port. 0 is any free port, or none if `tls-port` or `unixsocket` is set.',
    default: 6379,
  }),
  bind: words({
    summary: 'The addresses to listen on. One that starts with "-" may be unavailable.',
    default: ['127.0.0.1', '-::1'],
  }),
  unixsocket: text({ summary: 'The path of a Unix socket to listen on too.', default: '', access: 'fixed' }),
  unixsocketperm: custom({
    summary: "That socket's permissions, in octal; 0 leaves them to the umask.",
    default: 0,
    access: 'fixed',
    parse(value) {
      const mode = /^[0-7]+$/.test(value) ? Number.parseInt(value, 8) : Infinity;
      if (mode > MAX_MODE) throw new SettingError('argument must be an octal number up to 777');
      return mode;
    },
    format: (mode) => mode.toString(8),
  }),
  'tcp-backlog': integer({
    summary: 'Connections that may wait to be accepted.',
    default: 4096,
    max: INT32_MAX,
    access: 'fixed',
  }),
  'tcp-keepalive': integer({
    summary: 'Idle seconds before TCP probes a new connection; 0 for never.',
    default: 300,
    max: INT32_MAX,
  }),
  maxclients: integer({ summary: 'The most connections at once.', default: 10000, min: 1, max: 2 ** 32 - 1 }),
  timeout: integer({
    summary: 'Idle seconds before a client is disconnected; 0 for never.',
    default: 0,
    max: INT32_MAX,
  }),
  'client-query-buffer-limit': bytes({
    summary: 'A client with more input than this waiting to run is disconnected.',
    default: 1024 * MB,
    min: MB,
  }),
  'client-output-buffer-limit': custom<OutputLimits>({
    summary: 'For each class of client: the unsent bytes that end it at once, or after some seconds.',
    default: {
      normal: { hardBytes: 0, softBytes: 0, softSeconds: 0 },
      slave: { hardBytes: 256 * MB, softBytes: 64 * MB, softSeconds: 60 },
      pubsub: { hardBytes: 32 * MB, softBytes: 8 * MB, softSeconds: 60 },
    },
    multiWord: true,
    parse: parseOutputLimits,
    format: (limits) =>
      Object.entries(limits)
        .map(([kind, it]) => `${kind} ${it.hardBytes} ${it.softBytes} ${it.softSeconds}`)
        .join(' '),
  }),
  'protected-mode': yesNo({
    summary: 'Whether to turn away other machines while the default user has no password.',
    default: true,
  }),
  'bind-source-addr': text({ summary: 'The address that a replica connects from.', default: '' }),
  ...TLS_SETTINGS,
};
