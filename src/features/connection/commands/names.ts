import { ReplyError } from '../../../base/errors';
import type { Args } from '../../../resp/args';

/** A label goes into CLIENT LIST as it is, so it must be one printable word. */
export function readLabel(args: Args, index: number, subject: string): string {
  const label = args.text(index);
  if (/[^!-~]/.test(label)) {
    throw new ReplyError(`ERR ${subject} cannot contain spaces, newlines or special characters.`);
  }
  return label;
}

export function readClientName(args: Args, index: number): string {
  return readLabel(args, index, 'Client names');
}
