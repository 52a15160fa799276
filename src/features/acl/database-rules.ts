import { INT32_MAX, parseInt64 } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';
import { BAD_RULE, RuleError } from './rule-error';

const ID_LIST = /^[+-]?\d+(,[+-]?\d+)*$/;

/** The database that a word names. Undefined if it names none, which the command itself then refuses. */
export function databaseAt(args: Args, index: number, databaseCount: number): number | undefined {
  const id = index < args.count ? parseInt64(args.bytes(index)) : undefined;
  return typeof id === 'number' && id >= 0 && id < databaseCount ? id : undefined;
}

/** Which databases a selector allows. It never changes. */
export class DatabaseRules {
  static readonly ALL: DatabaseRules = new DatabaseRules(undefined);

  private constructor(private readonly ids: ReadonlySet<number> | undefined) {}

  /** Takes "alldbs", "resetdbs" or "db=1,2" in lower case. Undefined for a rule about something else. */
  static parse(rule: string): DatabaseRules | undefined {
    if (rule === 'alldbs') return DatabaseRules.ALL;
    if (rule === 'resetdbs') return new DatabaseRules(new Set());
    if (!rule.startsWith('db=')) return undefined;
    const list = rule.slice('db='.length);
    if (!ID_LIST.test(list)) throw new RuleError(BAD_RULE);
    const ids = list.split(',').map(Number);
    if (ids.some((id) => id < 0 || id > INT32_MAX))
      throw new RuleError('The provided database ID is out of range');
    return new DatabaseRules(new Set(ids.sort((a, b) => a - b)));
  }

  get isUnlimited(): boolean {
    return this.ids === undefined;
  }

  allows(id: number): boolean {
    return this.ids?.has(id) ?? true;
  }

  allowsEvery(databaseCount: number): boolean {
    return !this.ids || [...this.ids].filter((id) => id < databaseCount).length === databaseCount;
  }

  /** Empty if it allows none. Undefined if there is no limit, so that such a user reads as it does in Redis. */
  describe(): string | undefined {
    return this.ids && (this.ids.size > 0 ? `db=${[...this.ids].join(',')}` : '');
  }
}
