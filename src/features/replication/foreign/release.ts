// Which Redis or Valkey a replica is, and so what it can be sent.

import { type Audience, Format } from '../../../store/rdb/versions';

type Server = 'Redis' | 'Valkey';

/** The first version of each server that has something. A server that is not named lacks it. */
export type Since = Readonly<Partial<Record<Server, string>>>;

export const VERSION_PATTERN: RegExp = /^\d{1,3}\.\d{1,3}(\.\d{1,3})?$/;

/** The oldest first. */
const FORMATS = new Map<Format, Since>([
  [Format.Redis7_4, { Redis: '7.4' }],
  [Format.Redis8_6, { Redis: '8.6' }],
  [Format.Redis8_8, { Redis: '8.8' }],
  [Format.Redis8_10, { Redis: '8.10' }],
  [Format.Redis8_12Preview, { Redis: '8.12' }],
  [Format.Redis8_12, { Redis: '8.12' }],
  [Format.Valkey9_0, { Valkey: '9.0' }],
  [Format.Valkey9_2, { Valkey: '9.2' }],
]);

export function sinceFormat(format: Format): Since {
  return FORMATS.get(format) ?? {};
}

/** Only the first two numbers count. */
function rankOf(version: string): number {
  const [major, minor] = version.split('.').map(Number);
  return major * 1000 + minor;
}

export class Release {
  /** As in "Redis 8.0". */
  readonly name: string;
  readonly audience: Audience;
  private readonly rank: number;

  /** `isGuess` is for a Redis, which does not tell its primary its version. */
  constructor(
    private readonly server: Server,
    version: string,
    private readonly isGuess = false,
  ) {
    this.name = `${server} ${version}`;
    this.rank = rankOf(version);
    const [newest = Format.Common] = [...FORMATS].findLast(([, since]) => this.has(since)) ?? [];
    this.audience = { newest, isMayfly: false };
  }

  has(since: Since): boolean {
    const first = since[this.server];
    return first !== undefined && this.rank >= rankOf(first);
  }

  /** Why it is cut off. `need` says what it would have to be. */
  explain(need: string): string {
    if (!this.isGuess) return `${need}, and the replica is ${this.name}`;
    return `${need}, and the replica is taken for ${this.name}; if it is newer, say so with 'repl-redis-version'`;
  }
}
