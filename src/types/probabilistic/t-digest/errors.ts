import { ReplyError } from '../../../base/errors';

export function refusal(text: string): ReplyError {
  return new ReplyError(`ERR T-Digest: ${text}`);
}

export const NO_KEY: ReplyError = refusal('key does not exist');
