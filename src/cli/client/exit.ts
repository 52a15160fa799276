import { CommanderError } from 'commander';
import { ClientError } from './options';

/** Runs a subcommand that talks to a server, and turns the user's mistakes into a message and a status. */
export async function exitStatusOf(run: () => Promise<number>): Promise<number> {
  // A reader such as `head` may leave before the output ends.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit(0);
  });
  try {
    return await run();
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (!(error instanceof ClientError)) throw error;
    process.stderr.write(`${error.message}\n`);
    return 1;
  }
}
