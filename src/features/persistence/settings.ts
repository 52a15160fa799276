import { INT32_MAX } from '../../base/numbers/int64';
import {
  bytes,
  custom,
  integer,
  oneOf,
  type Setting,
  SettingError,
  text,
  words,
  yesNo,
} from '../../engine/settings/setting';

export function fileName(name: string, declaration: Parameters<typeof text>[0]): Setting<string> {
  return {
    ...text(declaration),
    parse(value) {
      if (value === '') throw new SettingError(`${name} can't be empty`);
      if (/[/\\]|^\.\.?$/.test(value)) throw new SettingError(`${name} can't be a path, just a filename`);
      return value;
    },
  };
}

const savePoints = words({
  summary: 'Save points: pairs of seconds and changes. A snapshot is saved when both of a pair are reached.',
  default: ['3600', '1', '300', '100', '60', '10000'],
});

export const settings = {
  dbfilename: fileName('dbfilename', {
    summary: "The snapshot's name.",
    default: 'dump.rdb',
    access: 'protected',
  }),
  save: custom<readonly string[]>({
    ...savePoints,
    accumulates: true,
    parse(value, current) {
      const numbers = savePoints.parse(value, current);
      const isValid = (word: string, i: number): boolean =>
        /^\d+$/.test(word) && (i % 2 === 1 || Number(word) > 0);
      if (numbers.length % 2 !== 0 || !numbers.every(isValid))
        throw new SettingError('Invalid save parameters');
      return numbers;
    },
  }),
  'stop-writes-on-bgsave-error': yesNo({
    summary: 'Whether to refuse writes while saving at the save points fails.',
    default: true,
  }),
  rdbchecksum: yesNo({
    summary: 'Whether snapshots get a checksum, and loading checks it.',
    default: true,
    access: 'fixed',
  }),
  'rdb-key-save-delay': integer({
    summary: 'For tests: the microseconds that a background snapshot takes at least for each key.',
    default: 0,
    max: INT32_MAX,
    isHidden: true,
  }),
  'key-load-delay': integer({
    summary: 'For tests: the microseconds that loading a large snapshot takes at least for each key.',
    default: 0,
    max: INT32_MAX,
    isHidden: true,
  }),
  appendonly: yesNo({ summary: 'Whether to log every write, and start from that log.', default: false }),
  appendfsync: oneOf(['everysec', 'always', 'no'], {
    summary: 'When the log is forced to disk: each second, before each reply, or when the system likes.',
    default: 'everysec',
  }),
  appenddirname: fileName('appenddirname', {
    summary: "The log's folder, inside dir.",
    default: 'appendonlydir',
    access: 'fixed',
  }),
  appendfilename: fileName('appendfilename', {
    summary: "How the names of the log's files start.",
    default: 'appendonly.aof',
    access: 'fixed',
  }),
  'preload-file': custom({
    summary:
      "Starts from this in place of the server's own files: rdb:PATH, or aof:PATH of a log or its manifest.",
    default: '',
    access: 'fixed',
    parse(value) {
      if (!/^((rdb|aof):.+)?$/.test(value))
        throw new SettingError('argument must be in the format rdb:<path> or aof:<path>');
      return value;
    },
    format: (value) => value,
  }),
  'aof-load-truncated': yesNo({
    summary: 'Whether a log that ends in mid-command is cut and loaded, rather than refused.',
    default: true,
  }),
  'auto-aof-rewrite-percentage': integer({
    summary: 'Rewrites the log when it has grown this much since the last rewrite; 0 for never.',
    default: 100,
    max: INT32_MAX,
  }),
  'auto-aof-rewrite-min-size': bytes({
    summary: 'A smaller log is not rewritten automatically.',
    default: 64 * 1024 * 1024,
  }),
};
