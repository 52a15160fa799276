import { appendFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { DestinationStream, Level, Logger } from 'pino';
import { StartupError } from '../base/errors';
import type { Log } from '../base/log';
import { describeSystemError } from '../engine/settings/lines';
import type { ServerConfig, SettingValues } from '../server';

const STANDARD_OUTPUT = 1;
/** Lines that standard output has refused wait for another try, up to this much. */
const MAX_UNWRITTEN_BYTES = 1024 * 1024;
/** The methods that each `loglevel` lets through. */
const SHOWN: Readonly<Record<SettingValues['loglevel'], readonly Level[]>> = {
  debug: ['debug', 'info', 'warn', 'error'],
  verbose: ['debug', 'info', 'warn', 'error'],
  notice: ['info', 'warn', 'error'],
  warning: ['warn', 'error'],
  nothing: [],
};

/** It is slow to load, so that waits for the first line that is shown. */
const pino = (): typeof import('pino') => require('pino');

/** JSON lines, or plain ones on a terminal. It follows `loglevel` as that changes. */
export function openLog(config: ServerConfig): Log {
  const file = config.get('logfile');
  const output = file ? toFile(config.locate(file)) : undefined;
  let logger: Logger | undefined;
  const showing = (method: Level): Logger | undefined => {
    if (!SHOWN[config.get('loglevel')].includes(method)) return undefined;
    logger ??= pino()(
      { level: 'debug', formatters: { level: (level) => ({ level }) } },
      output ?? toStandardOutput(),
    );
    return logger;
  };
  return {
    debug: (message) => showing('debug')?.debug(message),
    info: (message) => showing('info')?.info(message),
    warn: (message) => showing('warn')?.warn(message),
    error: (details, message) => showing('error')?.error(details, message),
  };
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
  const output = pino().destination({ dest: STANDARD_OUTPUT, sync: true, maxLength: MAX_UNWRITTEN_BYTES });
  output.on('error', () => {});
  return isatty(STANDARD_OUTPUT) ? { write: (line) => output.write(readable(line)) } : output;
}

export function readable(line: string): string {
  const { time, level, msg, err } = JSON.parse(line);
  const clockTime = new Date(time).toTimeString().slice(0, 'hh:mm:ss'.length);
  return `${clockTime} ${level.toUpperCase().padEnd('error'.length)} ${msg}\n${err?.stack ? `${err.stack}\n` : ''}`;
}
