// Keeps `maxclients` below the process's limit on open files, so that saving, logging and replicating never lack one.

import { readFileSync } from 'node:fs';
import { StartupError } from '../../base/errors';
import type { Log } from '../../base/log';
import type { Config } from '../../engine/settings/config';
import { SettingError } from '../../engine/settings/setting';

/** Redis's 32, and as many again, since Node holds over 20 of its own. */
const RESERVED_FILES = 64;

interface Report {
  readonly userLimits?: { readonly open_files: { readonly soft: number | 'unlimited' } };
}

/** Quick, but only Linux tells. Node has already raised the limit as far as it may. */
export function limitFromProc(): number | undefined {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? Infinity);
  } catch {
    return undefined;
  }
}

/** Takes some milliseconds and changes a setting of the process, so it is not for an embedded server. */
export function limitFromReport(): number | undefined {
  // A report would otherwise look up the name of every socket's peer.
  const report = Object.assign(process.report, { excludeNetwork: true }).getReport() as Report;
  const limit = report.userLimits?.open_files.soft;
  return typeof limit === 'number' ? limit : undefined;
}

/** Lowers `maxclients` to what fits, and from then on refuses to raise it past that. */
export function reserveOpenFiles(
  { config, log }: { readonly config: Config<{ maxclients: number }>; readonly log: Log },
  readLimit: () => number | undefined,
): void {
  /** Says why, if it is fewer than wanted. */
  const clientsThatFit = (wanted: number): number => {
    const [limit, needed] = [readLimit() ?? Infinity, wanted + RESERVED_FILES];
    if (limit >= needed) return wanted;
    const fitting = Math.max(0, limit - RESERVED_FILES);
    log.warn(`You requested maxclients of ${wanted} requiring at least ${needed} max file descriptors.`);
    log.warn(
      `Server can't set maximum open files to ${needed} because of OS error: Operation not permitted.`,
    );
    if (fitting > 0) {
      log.warn(
        `Current maximum open files is ${limit}. maxclients has been reduced to ${fitting} to compensate for low ulimit. If you need higher maxclients increase 'ulimit -n'.`,
      );
    }
    return fitting;
  };

  const requested = config.get('maxclients');
  let accepted = clientsThatFit(requested);
  if (accepted === 0) {
    throw new StartupError(
      `Your current 'ulimit -n' of ${readLimit()} is not enough for the server to start. Please increase your open file limit to at least ${requested + RESERVED_FILES}.`,
    );
  }
  if (accepted < requested) config.set('maxclients', accepted);
  config.watch('maxclients', (wanted) => {
    const fitting = wanted > accepted ? clientsThatFit(wanted) : wanted;
    if (fitting < wanted) {
      throw new SettingError(
        `The operating system is not able to handle the specified number of clients, try with ${fitting}`,
      );
    }
    accepted = wanted;
  });
}
