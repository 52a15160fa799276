import { type ChildProcess, fork } from 'node:child_process';
import { StartupError } from '../../base/errors';
import { flagsAgainstSigusr1 } from '../../platform/process/signals';
import type { Order, Report, Whereabouts } from './messages';

const MARKER = 'MAYFLY_IS_CLUSTER_NODE';

export function isChild(): boolean {
  return process.env[MARKER] !== undefined && process.connected === true;
}

/** The launcher's side of a node's process. */
export class Child {
  /** Both reject with a `StartupError` if it ends first. */
  readonly listening: Promise<Whereabouts>;
  readonly joined: Promise<unknown>;
  /** Gives what went wrong, if it did not end by shutting down. */
  readonly ended: Promise<string | undefined>;
  private readonly process: ChildProcess;

  constructor(
    readonly name: string,
    nodeFlags: readonly string[],
  ) {
    // In a group of its own, so that Ctrl-C reaches it once: through the launcher.
    this.process = fork(process.argv[1], ['cluster'], {
      execArgv: [...flagsAgainstSigusr1(), ...nodeFlags, ...process.execArgv],
      detached: process.platform !== 'win32',
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      serialization: 'advanced',
      env: { ...process.env, [MARKER]: '1' },
    });
    this.ended = this.watchEnd();
    this.listening = this.expect('listening').then(({ whereabouts }) => whereabouts);
    this.joined = this.expect('joined');
    // Nobody waits for it if the start fails.
    this.joined.catch(() => {});
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  /** One that has ended takes no notice. */
  tell(order: Order): void {
    this.process.send(order, () => {});
  }

  private watchEnd(): Promise<string | undefined> {
    let reason: string | undefined;
    return new Promise((resolve) => {
      this.process.on('message', (report: Report) => {
        if (report.kind === 'failed') reason = report.reason;
      });
      this.process.on('error', ({ message }) => resolve(message));
      this.process.on('close', (code, signal) =>
        resolve(code === 0 ? undefined : (reason ?? `ended with ${signal ?? `code ${code}`}`)),
      );
    });
  }

  private expect<Kind extends Report['kind']>(kind: Kind): Promise<Extract<Report, { kind: Kind }>> {
    return new Promise((resolve, reject) => {
      this.process.on('message', (report: Extract<Report, { kind: Kind }>) => {
        if (report.kind === kind) resolve(report);
      });
      this.ended.then((reason = 'was shut down') => reject(new StartupError(`${this.name}: ${reason}`)));
    });
  }
}
