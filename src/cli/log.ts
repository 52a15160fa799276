import { appendFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { type DestinationStream, destination, type Logger, pino } from 'pino';
import { StartupError } from '../base/errors';
import { describeSystemError } from '../engine/settings/lines';
import type { ServerConfig } from '../server';

const STANDARD_OUTPUT = 1;
/** Lines that standard output has refused wait for another try, up to this much. */
const MAX_UNWRITTEN_BYTES = 1024 * 1024;
const LEVELS = { debug: 'debug', verbose: 'debug', notice: 'info', warning: 'warn', nothing: 'silent' };

/** JSON lines, or plain ones on a terminal. It follows `loglevel` as that changes. */
export function openLog(config: ServerConfig): Logger {
  const file = config.get('logfile');
  const output = file ? toFile(config.locate(file)) : toStandardOutput();
  const log = pino({ formatters: { level: (level) => ({ level }) } }, output);
  config.watch('loglevel', (level) => {
    log.level = LEVELS[level];
  });
  return log;
}

/** As in Redis, each line opens the file anew, so that it can be renamed or deleted at any time. */
function toFile(path: string): DestinationStream {
  try {
    appendFileSync(path, '');
  } catch (error) {
    throw new StartupError(`Cannot open the log file ${path}: ${describeSystemError(error)}`);
  }
  return {
    write(line) {
      try {
        appendFileSync(path, line);
      } catch {
        // A full disk must not take the server down with its log.
      }
    },
  };
}

/** A closed terminal or pipe loses the lines, and nothing else. */
function toStandardOutput(): DestinationStream {
  const output = destination({ dest: STANDARD_OUTPUT, sync: true, maxLength: MAX_UNWRITTEN_BYTES });
  output.on('error', () => {});
  return isatty(STANDARD_OUTPUT) ? { write: (line) => output.write(readable(line)) } : output;
}

export function readable(line: string): string {
  const { time, level, msg, err } = JSON.parse(line);
  const clockTime = new Date(time).toTimeString().slice(0, 'hh:mm:ss'.length);
  return `${clockTime} ${level.toUpperCase().padEnd('error'.length)} ${msg}\n${err?.stack ? `${err.stack}\n` : ''}`;
}
