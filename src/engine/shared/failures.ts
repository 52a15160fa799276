import { ReplyError } from '../../base/errors';

/** Why something failed, as a phrase. */
export function reasonOf(error: unknown): string {
  return (error as Error | ReplyError).message;
}

/** An error reply that may hold Unicode text, such as a file's name. */
export function replyErrorOf(message: string): ReplyError {
  return new ReplyError(Buffer.from(message).toString('latin1'));
}
