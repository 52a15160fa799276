// The line format that config files and ACL files share.

import {
  chmodSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { StartupError } from '../../base/errors';

export const STANDARD_INPUT = 0;
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const OWNER_ONLY = 0o600;

/** A file's lines, as byte strings. */
export function readLines(path: string | typeof STANDARD_INPUT): string[] {
  const name = path || 'standard input';
  let content: string;
  try {
    content = readFileSync(path, 'latin1');
  } catch (error) {
    throw new StartupError(`Cannot read ${name}: ${describeSystemError(error)}`);
  }
  if (content.includes('\0'))
    throw new StartupError(`${name} holds NUL bytes, as UTF-16 does: save it as UTF-8`);
  return content.replace(BYTE_ORDER_MARK, '').split(/\r\n|\r|\n/);
}

export function isBlankOrComment(line: string): boolean {
  return /^[ \t]*(#|$)/.test(line);
}

/** Replaces a file whole or not at all, keeping its permissions and any symbolic link to it. */
export function writeLines(path: string, lines: readonly string[]): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    const content = lines.map((line) => `${line}\n`).join('');
    writeFileSync(draft, content, { encoding: 'latin1', mode: OWNER_ONLY, flag: 'wx', flush: true });
    if (exists) chmodSync(draft, statSync(target).mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Node's message without the code before it and the call after it: "no such file or directory". */
export function describeSystemError(error: unknown): string {
  const { message } = error as Error;
  return /\bE[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}
