// Which Redis or Valkey a replica is, and so what it can be sent.

import { type Audience, Format, hasModule } from '../../../store/rdb/versions';

type Server = 'Redis' | 'Valkey';

/** The first version of each server that has something. A server that is not named lacks it. */
export interface Since extends Readonly<Partial<Record<Server, string>>> {
  /** A module that it needs besides, by its name in MODULE LIST. */
  readonly module?: string;
}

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

/** As in "Redis 8.4 or Valkey 9.1". */
export function describeSince({ module, ...versions }: Since): string {
  const servers = Object.entries(versions).map((release) => release.join(' '));
  return (servers.join(' or ') || 'Mayfly') + (module ? ` with the module ${module}` : '');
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

  /** `isGuess` is for a Redis, which tells its primary neither its version nor its modules. */
  constructor(
    private readonly server: Server,
    version: string,
    private readonly isGuess = false,
    modules: readonly string[] = [],
  ) {
    this.name = `${server} ${version}`;
    this.rank = rankOf(version);
    const [newest = Format.Common] = [...FORMATS].findLast(([, since]) => this.has(since)) ?? [];
    this.audience = { newest, isMayfly: false, modules: modules.map((name) => name.toLowerCase()) };
  }

  has(since: Since): boolean {
    const first = since[this.server];
    if (first === undefined || this.rank < rankOf(first)) return false;
    return !since.module || hasModule(this.audience, since.module);
  }

  /** Why it is cut off. `need` says what it would have to be. */
  explain(need: string): string {
    if (!this.isGuess) return `${need}, and the replica is ${this.name}`;
    const hint =
      "if it is newer, say so with 'repl-redis-version', and name its modules with 'repl-redis-modules'";
    return `${need}, and the replica is taken for ${this.name}; ${hint}`;
  }
}
