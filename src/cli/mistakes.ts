import { StartupError } from '../base/errors';
import { ConfigError } from '../engine/settings/config';

/** Ends the process with one line, if the error is one that the operator can mend. */
export function exitIfMistake(error: unknown): never {
  if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
  process.stderr.write(`mayflydb: ${error.message}\n`);
  process.exit(1);
}
