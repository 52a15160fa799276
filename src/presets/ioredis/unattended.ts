// A server that nobody will close. It has no port, and keeps its process alive only for a client that awaits a timeout.

import { DateClock, type Polling } from '../../base/time/date-clock';
import { realNow } from '../../base/time/real-time';
import type { MayflyServer } from '../../embed/api';
import { assemble, start } from '../../embed/embedded-server';
import type { Blocking } from '../../engine/blocking/blocking';

const CHECK_INTERVAL_MS = 100;

/** Jest gives this to each module that it loads in a sandbox. */
declare const jest: { isEnvironmentTornDown?(): boolean } | undefined;

/** Jest's workers go on to other files, and empty the globals of those that are done. */
function isFileOver(): boolean {
  return typeof jest !== 'undefined' && jest.isEnvironmentTornDown?.() === true;
}

class UnattendedClock extends DateClock {
  waits: Blocking['waits'] = new Set();

  override now(): number {
    return isFileOver() ? realNow() : super.now();
  }

  protected override get polling(): Polling {
    const isAwaited = [...this.waits].some(({ until }) => until !== Infinity);
    return super.polling === 'awaited' && !isAwaited ? 'background' : super.polling;
  }
}

export function startUnattended(): Promise<MayflyServer> {
  const clock = new UnattendedClock();
  const assembly = assemble({ listen: false, clock: 'date' }, () => clock);
  const { engine } = assembly.core;
  clock.waits = engine.blocking.waits;
  const check = clock.every(CHECK_INTERVAL_MS, () => {
    if (!isFileOver()) return;
    check.cancel();
    // Its clients must not hear of it: their code cannot run any more.
    engine.clients.clear();
    void assembly.core.close();
  });
  return start(assembly);
}
