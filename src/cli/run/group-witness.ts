import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

/** Echoes lines until its input ends, or a signal from the keyboard comes. */
const SCRIPT = 'trap exit INT QUIT; while read -r line; do echo; done';

interface Shell {
  readonly input: Writable;
  readonly answers: AsyncIterator<unknown>;
  readonly hasStarted: boolean;
}

/**
 * Tells a signal to the whole process group, such as Ctrl-C, from one to this process alone. Node does not say who
 * sent a signal, so a shell waits in the group: if it still answers, the signal was not the group's.
 */
export class GroupWitness {
  private shell = this.summon();
  private lastVerdict: Promise<unknown> = Promise.resolve();
  private isDismissed = false;

  /** Whether the group has had SIGINT or SIGQUIT since the last call. */
  wasSignalled(): Promise<boolean> {
    const verdict = this.lastVerdict.then(() => this.question());
    this.lastVerdict = verdict;
    return verdict;
  }

  dismiss(): void {
    this.isDismissed = true;
    this.shell.input.end();
  }

  private async question(): Promise<boolean> {
    const { input, answers, hasStarted } = this.shell;
    // Where there is no shell, a signal had better come twice than never.
    if (!hasStarted) return false;
    input.write('\n');
    const { done = false } = await answers.next();
    if (done && !this.isDismissed) this.shell = this.summon();
    return done;
  }

  private summon(): Shell {
    const shell = spawn('/bin/sh', ['-c', SCRIPT], { stdio: ['pipe', 'pipe', 'ignore'] });
    for (const emitter of [shell, shell.stdin]) emitter.on('error', () => {});
    const answers = shell.stdout[Symbol.asyncIterator]();
    return { input: shell.stdin, answers, hasStarted: shell.pid !== undefined };
  }
}
