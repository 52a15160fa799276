import { INT32_MAX } from '../../base/numbers/int64';
import { integer, type Setting, SettingError, words } from '../../engine/settings/setting';

const SHUTDOWN_FLAGS = ['default', 'save', 'nosave', 'now', 'force'];

function shutdownFlags(signal: string): Setting<readonly string[]> {
  const setting = words({
    summary: `The options of SHUTDOWN that ${signal} stands for.`,
    default: ['default'],
  });
  return {
    ...setting,
    parse(value, current) {
      const flags = setting.parse(value.toLowerCase(), current);
      if (flags.length === 0 || !flags.every((flag) => SHUTDOWN_FLAGS.includes(flag))) {
        throw new SettingError(`argument(s) must be one of the following: ${SHUTDOWN_FLAGS.join(', ')}`);
      }
      if (flags.includes('save') && flags.includes('nosave')) {
        throw new SettingError("shutdown options SAVE and NOSAVE can't be used simultaneously");
      }
      return flags;
    },
  };
}

export const settings = {
  'shutdown-on-sigint': shutdownFlags('SIGINT'),
  'shutdown-on-sigterm': shutdownFlags('SIGTERM'),
  'shutdown-timeout': integer({
    summary: 'Seconds that a shutdown waits for replicas to catch up.',
    default: 10,
    max: INT32_MAX,
  }),
};
