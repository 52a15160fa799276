import { type DestinationStream, destination, type Logger, pino } from 'pino';
import { StartupError } from '../base/errors';
import type { Config } from '../config/config';
import { describeSystemError } from '../config/lines';

const STANDARD_OUTPUT = 1;
const LEVELS = { debug: 'debug', verbose: 'debug', notice: 'info', warning: 'warn', nothing: 'silent' };

/** JSON lines, or plain ones on a terminal. It follows `loglevel` as that changes. */
export function openLog(config: Config): Logger {
  const file = config.get('logfile');
  const output = open(file ? config.locate(file) : STANDARD_OUTPUT);
  const log = pino(
    { formatters: { level: (level) => ({ level }) } },
    !file && process.stdout.isTTY ? { write: (line) => output.write(readable(line)) } : output,
  );
  config.watch('loglevel', (level) => {
    log.level = LEVELS[level];
  });
  return log;
}

function open(dest: string | number): DestinationStream {
  try {
    // A full disk must not take the server down with its log.
    return destination({ dest, sync: true }).on('error', () => {});
  } catch (error) {
    throw new StartupError(`Cannot open the log file ${dest}: ${describeSystemError(error)}`);
  }
}

export function readable(line: string): string {
  const { time, level, msg, err } = JSON.parse(line);
  const clockTime = new Date(time).toTimeString().slice(0, 'hh:mm:ss'.length);
  return `${clockTime} ${level.toUpperCase().padEnd('error'.length)} ${msg}\n${err?.stack ? `${err.stack}\n` : ''}`;
}
