import { splitWords } from '../../base/bytes/quoting';
import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { Flag } from '../../engine/command';
import type { LuaFunction } from '../../lua/values';

/** In EVAL and FCALL, after the command, the script and the number of keys. */
export const FIRST_KEY = 3;
const MAX_SHEBANG_BYTES = 1024 * 1024;

export enum ScriptFlag {
  NoWrites = 1 << 0,
  AllowOom = 1 << 1,
  AllowStale = 1 << 2,
  NoCluster = 1 << 3,
  AllowCrossSlotKeys = 1 << 4,
  /** An EVAL script without a shebang: it is judged call by call. */
  Undeclared = 1 << 5,
}

/** By bit. */
const FLAG_NAMES = ['no-writes', 'allow-oom', 'allow-stale', 'no-cluster', 'allow-cross-slot-keys'];

/** Something that EVAL or FCALL can run. */
export interface Script {
  readonly kind: 'eval' | 'function';
  /** A digest, or a function's name. */
  readonly name: string;
  readonly flags: ScriptFlag;
  /** Whether what it allocates can outlive it, in its library. */
  readonly keepsState: boolean;
  readonly main: LuaFunction;
}

export function flagNamed(name: string): ScriptFlag | undefined {
  const bit = FLAG_NAMES.indexOf(name);
  return bit < 0 ? undefined : 1 << bit;
}

export function flagNames(flags: ScriptFlag): string[] {
  return FLAG_NAMES.filter((_, bit) => flags & (1 << bit));
}

/** What guards are to judge a request by, given the flags of its command and of its script. */
export function requestFlags(commandFlags: Flag, flags: ScriptFlag): Flag {
  const own = flags & ScriptFlag.AllowStale ? commandFlags : commandFlags & ~Flag.Stale;
  if (flags & ScriptFlag.NoWrites) return own;
  if (flags & ScriptFlag.Undeclared) return own & Flag.ReadOnly ? own : own | Flag.MayReplicate;
  return own | Flag.Write | (flags & ScriptFlag.AllowOom ? 0 : Flag.DenyOom);
}

/** The words of a first line that starts with "#!", and the code after it, which keeps its line numbers. */
export function splitShebang(source: string, malformed: string): { words: string[]; code: string } {
  const end = source.indexOf('\n');
  const words = end < 0 || end > MAX_SHEBANG_BYTES ? undefined : splitWords(source.slice(0, end));
  if (!words) throw new ReplyError(malformed);
  return { words, code: source.slice(end) };
}

/** Reads the text of an EVAL script. */
export function parseScript(source: string): { flags: ScriptFlag; code: string } {
  if (!source.startsWith('#!')) return { flags: ScriptFlag.Undeclared, code: source };
  const { words, code } = splitShebang(source, 'ERR Invalid script shebang');
  const [engine, ...options] = words;
  if (engine !== '#!lua') throw new ReplyError(`ERR Unexpected engine in script shebang: ${engine}`);
  let flags = 0;
  for (const option of options) {
    if (!option.startsWith('flags=')) throw new ReplyError(`ERR Unknown lua shebang option: ${option}`);
    const list = option.slice('flags='.length);
    for (const name of list === '' ? [] : list.split(',')) {
      const flag = flagNamed(name);
      if (!flag) throw new ReplyError(`ERR Unexpected flag in script shebang: ${name}`);
      flags |= flag;
    }
  }
  return { flags, code };
}

export function busyError({ kind }: Script): ReplyError {
  const word = kind === 'eval' ? 'SCRIPT' : 'FUNCTION';
  return new ReplyError(
    `BUSY Redis is busy running a script. You can only call ${word} KILL or SHUTDOWN NOSAVE.`,
  );
}

export const NO_SCRIPT = new ReplyError('NOSCRIPT No matching script. Please use EVAL.');
export const NOT_BUSY = new ReplyError('NOTBUSY No scripts in execution right now.');

/** Libraries are part of the data: a change is propagated, and counts towards the next snapshot. */
export function librariesChanged({ db }: Client): void {
  db.keyspace.changes++;
}
