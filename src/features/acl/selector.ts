import { Slice } from '../../base/bytes/slice';
import { matchesFilter, matchesGlob } from '../../base/glob';
import { type Command, Flag } from '../../engine/command';
import type { Args } from '../../resp/args';
import { CommandRules } from './command-rules';
import { DatabaseRules, databaseAt } from './database-rules';
import type { Host } from './host';
import { Access, accessFor, type Needs } from './needs';
import { BAD_RULE, RuleError } from './rule-error';

/** Why a request is refused. Of several selectors' reasons, the one latest here is reported. */
export enum Reason {
  Database,
  Command,
  Key,
  Auth,
  Channel,
  Certificate,
}

export interface Denial {
  readonly reason: Reason;
  /** Of the argument that is at fault, or 0 for the command as a whole. */
  readonly index: number;
}

const SYNONYMS: Readonly<Record<string, string>> = {
  allkeys: '~*',
  allchannels: '&*',
  allcommands: '+@all',
  nocommands: '-@all',
};
const KEY_RULE = /^(?:~|%(rw?|wr?)(?:~|$))(.*)$/is;
const KEY_PREFIXES = { [Access.Any]: '', [Access.Read]: '%R~', [Access.Write]: '%W~', [Access.Both]: '~' };
const SPACE_OR_NUL = /[ \t-\r\0]/;
const COMMAND_DENIED: Denial = { reason: Reason.Command, index: 0 };
const DATABASE_DENIED: Denial = { reason: Reason.Database, index: 0 };

function afterStar(flag: string, reset: string, items: string): RuleError {
  return new RuleError(
    `Adding a pattern after the * pattern (or the '${flag}' flag) is not valid and does not have any effect. Try '${reset}' to start with an empty list of ${items}`,
  );
}

/** One set of permissions. A request is allowed if one selector allows all that it asks for. */
export class Selector {
  commands: CommandRules;
  databases: DatabaseRules = DatabaseRules.ALL;
  private hasAllKeys = false;
  private keys: readonly { readonly glob: Slice; readonly access: Access }[] = [];
  private channels: readonly Slice[] = [];

  constructor(
    private readonly engine: Host,
    private hasAllChannels: boolean,
  ) {
    this.commands = new CommandRules(engine.registry);
  }

  get allowsAll(): boolean {
    return this.hasAllKeys && this.hasAllChannels && this.databases.isUnlimited && this.commands.allowsAll;
  }

  allowAll(): void {
    this.hasAllKeys = this.hasAllChannels = true;
    this.commands.reset(true);
  }

  check(command: Command, args: Args, needs: Needs, databaseId: number): Denial | undefined {
    if (!this.databases.isUnlimited) {
      const denial = this.checkDatabases(command, args, needs, databaseId);
      if (denial) return denial;
    }
    if (!this.commands.allows(command, args) && !(command.flags & Flag.NoAuth)) return COMMAND_DENIED;
    if (!this.hasAllKeys && needs.hasKeys) {
      const { soleKey } = needs;
      const isSettled = soleKey !== undefined && this.allowsKey(args.items[soleKey.index], soleKey.access);
      const denial = isSettled ? undefined : this.checkKeys(command, args);
      if (denial) return denial;
    }
    for (let index = 1; index <= needs.channels && index < args.count; index++) {
      if (!this.allowsChannel(args.items[index], needs.takesPatterns))
        return { reason: Reason.Channel, index };
    }
    return undefined;
  }

  allowsChannel(name: Slice, isPattern: boolean): boolean {
    if (this.hasAllChannels) return true;
    return this.channels.some((glob) => (isPattern ? glob.equals(name) : matchesGlob(glob, name)));
  }

  get readsAllKeys(): boolean {
    return this.hasAllKeys || this.keys.some(({ glob, access }) => access & Access.Read && glob.is('*'));
  }

  apply(given: string): void {
    const word = given.toLowerCase();
    const rule = Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : given;
    const databases = DatabaseRules.parse(word);
    if (databases) this.databases = databases;
    else if (rule === '~*' || word === 'resetkeys') {
      this.hasAllKeys = rule === '~*';
      this.keys = [];
    } else if (rule === '&*' || word === 'resetchannels') {
      this.hasAllChannels = rule === '&*';
      this.channels = [];
    } else if (rule[0] === '~' || rule[0] === '%') this.addKeys(rule);
    else if (rule[0] === '&') this.addChannels(rule.slice(1));
    else if (rule[0] === '+' || rule[0] === '-') this.commands.apply(rule);
    else throw new RuleError(BAD_RULE);
  }

  describeKeys(): string {
    return this.hasAllKeys
      ? '~*'
      : this.keys.map(({ glob, access }) => KEY_PREFIXES[access] + glob).join(' ');
  }

  describeChannels(): string {
    return this.hasAllChannels ? '&*' : this.channels.map((glob) => `&${glob}`).join(' ');
  }

  /** Rules that make this selector. */
  describe(): string {
    const reset = this.hasAllChannels ? '' : 'resetchannels';
    const databases = this.databases.describe() === '' ? 'resetdbs' : this.databases.describe();
    return [this.describeKeys(), reset, this.describeChannels(), databases, this.commands.describe()]
      .filter(Boolean)
      .join(' ');
  }

  copy(): Selector {
    const copy = new Selector(this.engine, this.hasAllChannels);
    copy.commands = this.commands.copy();
    copy.databases = this.databases;
    copy.hasAllKeys = this.hasAllKeys;
    copy.keys = this.keys;
    copy.channels = this.channels;
    return copy;
  }

  private checkDatabases(command: Command, args: Args, needs: Needs, ownId: number): Denial | undefined {
    const { databaseCount } = this.engine.keyspace;
    const reached = command.declaration.databases;
    if (reached === 'all') return this.databases.allowsEvery(databaseCount) ? undefined : DATABASE_DENIED;
    const index = reached?.(args).find((at) => this.deniesNamed(args, at));
    if (index !== undefined) return { reason: Reason.Database, index };
    return needs.usesDatabase && !this.databases.allows(ownId) ? DATABASE_DENIED : undefined;
  }

  private deniesNamed(args: Args, index: number): boolean {
    const id = databaseAt(args, index, this.engine.keyspace.databaseCount);
    return id !== undefined && !this.databases.allows(id);
  }

  private checkKeys(command: Command, args: Args): Denial | undefined {
    for (const { index, use } of command.findKeys(args)) {
      const needed = accessFor(use);
      if (needed !== undefined && !this.allowsKey(args.items[index], needed))
        return { reason: Reason.Key, index };
    }
    return undefined;
  }

  allowsKey(key: Slice, needed: Access): boolean {
    if (this.hasAllKeys) return true;
    for (const { glob, access } of this.keys) {
      if ((access & needed) === needed && matchesGlob(glob, key)) return true;
    }
    return false;
  }

  /** Whether one pattern takes in every key that starts so: it matches the prefix, and ends in a star. */
  allowsPrefix(prefix: string, needed: Access): boolean {
    const covers = ({ glob, access }: (typeof this.keys)[number]): boolean =>
      (access & needed) === needed && endsInStar(glob.toString()) && matchesFilter(glob, Slice.of(prefix));
    return this.hasAllKeys || this.keys.some(covers);
  }

  private addKeys(rule: string): void {
    if (this.hasAllKeys) throw afterStar('allkeys', 'resetkeys', 'patterns');
    const match = KEY_RULE.exec(rule);
    if (!match || SPACE_OR_NUL.test(rule)) throw new RuleError(BAD_RULE);
    const [, letters = 'rw', pattern] = match;
    const glob = Slice.of(pattern);
    const access = (/r/i.test(letters) ? Access.Read : 0) | (/w/i.test(letters) ? Access.Write : 0);
    const known = this.keys.find((it) => it.glob.equals(glob));
    this.keys = known
      ? this.keys.map((it) => (it === known ? { glob, access: it.access | access } : it))
      : [...this.keys, { glob, access }];
  }

  private addChannels(pattern: string): void {
    if (this.hasAllChannels) throw afterStar('allchannels', 'resetchannels', 'channels');
    if (SPACE_OR_NUL.test(pattern)) throw new RuleError(BAD_RULE);
    if (!this.allowsChannel(Slice.of(pattern), true)) this.channels = [...this.channels, Slice.of(pattern)];
  }
}

/** One that is neither escaped nor inside brackets. */
function endsInStar(glob: string): boolean {
  return glob.replace(/\\.|\[(\\.|[^\]])*\]?/gs, '?').endsWith('*');
}
