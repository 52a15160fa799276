/**
 * Thrown to end a command with an error reply; whatever the command had replied so far is taken back.
 * It is no `Error`, since a stack trace would cost more than the command.
 */
export class ReplyError {
  /** A byte string that starts with the error code, such as "ERR". */
  constructor(readonly message: string) {}
}

export const SYNTAX_ERROR: ReplyError = new ReplyError('ERR syntax error');
export const NO_SUCH_KEY: ReplyError = new ReplyError('ERR no such key');
export const NOT_AN_INTEGER: ReplyError = new ReplyError('ERR value is not an integer or out of range');
export const NOT_A_FLOAT: ReplyError = new ReplyError('ERR value is not a valid float');
export const NOT_POSITIVE: ReplyError = new ReplyError('ERR value is out of range, must be positive');
export const WRONG_TYPE: ReplyError = new ReplyError(
  'WRONGTYPE Operation against a key holding the wrong kind of value',
);
export const OUT_OF_MEMORY: ReplyError = new ReplyError(
  "OOM command not allowed when used memory > 'maxmemory'.",
);

export function wrongArity(commandName: string): ReplyError {
  return new ReplyError(`ERR wrong number of arguments for '${commandName}' command`);
}

/** A reason not to start that the operator can act on, shown as one line with no stack trace. */
export class StartupError extends Error {}

/** For the `catch` around a step that may be left out when memory is short. */
export function ignoreShortage(error: unknown): void {
  if (error !== OUT_OF_MEMORY) throw error;
}
