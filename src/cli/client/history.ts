// The lines typed at the prompt, kept for the next time. A file that cannot be read or written loses only that.

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { CATALOG } from '../../server';

export const MAX_HISTORY_LINES = 1000;
const OWNER_ONLY = { mode: 0o600 };

const PATH = process.env.REDISCLI_HISTFILE || join(homedir(), '.mayflydb_history');

/** The newest is first. */
export function loadHistory(): string[] {
  try {
    const lines = readFileSync(PATH, 'utf8').split(/\r?\n/).filter(Boolean);
    const kept = lines.slice(-MAX_HISTORY_LINES);
    if (lines.length > 2 * MAX_HISTORY_LINES) writeFileSync(PATH, `${kept.join('\n')}\n`, OWNER_ONLY);
    return kept.reverse();
  } catch {
    return [];
  }
}

/** Leaves out a line that may hold a password. */
export function remember(line: string, words: readonly string[]): void {
  if (words.length === 0 || mayHoldSecret(words)) return;
  try {
    appendFileSync(PATH, `${line}\n`, OWNER_ONLY);
  } catch {
    // The home folder may be read-only.
  }
}

function mayHoldSecret([first, ...rest]: readonly string[]): boolean {
  const { settings } = CATALOG;
  const isSecretSetting = (word: string): boolean => {
    const name = settings.find(word);
    return name !== undefined && settings.of(name).secret === true;
  };
  if (/^config$/i.test(first)) return rest.some(isSecretSetting);
  if (/^(hello|migrate)$/i.test(first)) return rest.some((word) => /^auth2?$/i.test(word));
  return /^(auth |acl setuser|sentinel (set|config))/i.test(`${first} ${rest[0]}`);
}
