import { quote, splitWords } from '../../base/bytes/quoting';
import type { Slice } from '../../base/bytes/slice';
import { createHash, timingSafeEqual } from '../../base/crypto';
import type { Command } from '../../engine/command';
import type { Args } from '../../resp/args';
import type { Host } from './host';
import type { Access, Needs } from './needs';
import { BAD_RULE, RuleError, withoutSecret } from './rule-error';
import { type Denial, Selector } from './selector';

const HASH = /^[0-9a-f]{64}$/;

/** Refuses a name that could not be written to a file and read back. */
export function isUserName(name: string): boolean {
  return !/[ \t-\r\0]/.test(name);
}

function hashOf(password: string): string {
  return createHash('sha256').update(password, 'latin1').digest('hex');
}

/** A user never changes once it is in use: `with` makes its successor. All text is in byte strings. */
export class User {
  isEnabled = false;
  needsNoPassword = false;
  /** Only remembered, since payloads are always checked. */
  payloadRule = 'sanitize-payload';
  /** SHA-256, in hex. */
  hashes: readonly string[] = [];
  /** The first is the one that rules outside parentheses apply to. */
  selectors: Selector[];

  constructor(
    private readonly engine: Host,
    readonly name: string,
  ) {
    this.selectors = [this.newSelector()];
  }

  /** "on nopass ~* &* +@all", with no rule to parse: every server starts with one. */
  static open(engine: Host, name: string): User {
    const user = new User(engine, name);
    user.isEnabled = user.needsNoPassword = true;
    user.selectors[0].allowAll();
    return user;
  }

  get flags(): string[] {
    return [this.isEnabled ? 'on' : 'off', ...(this.needsNoPassword ? ['nopass'] : []), this.payloadRule];
  }

  get isRestricted(): boolean {
    return !this.selectors.some((it) => it.allowsAll);
  }

  /** Compares with every hash, each in constant time. */
  accepts(password: string): boolean {
    const given = Buffer.from(hashOf(password));
    const matches = this.hashes.filter((hash) => timingSafeEqual(Buffer.from(hash), given));
    return this.isEnabled && (this.needsNoPassword || matches.length > 0);
  }

  /** Undefined if a selector allows the request; otherwise the refusal of the one that came closest. */
  check(command: Command, args: Args, needs: Needs, databaseId: number): Denial | undefined {
    let closest: Denial | undefined;
    for (const selector of this.selectors) {
      const denial = selector.check(command, args, needs, databaseId);
      if (!denial) return undefined;
      if (!closest || (denial.reason - closest.reason || denial.index - closest.index) > 0) closest = denial;
    }
    return closest;
  }

  /** By any selector, whatever the command. */
  allowsKey(databaseId: number, key: Slice, access: Access): boolean {
    for (const it of this.selectors)
      if (it.databases.allows(databaseId) && it.allowsKey(key, access)) return true;
    return false;
  }

  /** A selector may be one rule, or spread over several. Throws a `RuleError`. */
  with(rules: readonly string[]): User {
    const next = Object.assign(new User(this.engine, this.name), this);
    next.selectors = this.selectors.map((it) => it.copy());
    for (const rule of joinSelectors(rules)) {
      try {
        next.apply(rule);
      } catch (error) {
        if (error instanceof RuleError) error.rule = withoutSecret(rule);
        throw error;
      }
    }
    return next;
  }

  /** Rules that make this user. */
  describe(): string {
    const [root, ...others] = this.selectors.map((it) => it.describe());
    const hashes = this.hashes.map((hash) => `#${hash}`);
    return [
      ...this.flags,
      ...hashes,
      root,
      ...others.map((it) => `(${it.split(' ').map(quoteInSelector).join(' ')})`),
    ].join(' ');
  }

  private apply(rule: string): void {
    const word = rule.toLowerCase();
    if (word === 'on' || word === 'off') this.isEnabled = word === 'on';
    else if (word === 'sanitize-payload' || word === 'skip-sanitize-payload') this.payloadRule = word;
    else if (word === 'nopass' || word === 'resetpass') {
      this.needsNoPassword = word === 'nopass';
      this.hashes = [];
    } else if (word === 'reset') Object.assign(this, new User(this.engine, this.name));
    else if (word === 'clearselectors') this.selectors.length = 1;
    else if (/^[>#<!]/.test(rule)) this.changePasswords(rule[0], rule.slice(1));
    else if (rule.startsWith('(') && rule.endsWith(')')) this.addSelector(rule.slice(1, -1));
    else if (rule !== '') this.selectors[0].apply(rule);
  }

  private changePasswords(sign: string, secret: string): void {
    const hash = sign === '>' || sign === '<' ? hashOf(secret) : secret;
    if (!HASH.test(hash)) {
      throw new RuleError(
        'The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters',
      );
    }
    if (sign === '>' || sign === '#') {
      this.hashes = [...new Set(this.hashes).add(hash)];
      this.needsNoPassword = false;
    } else if (this.hashes.includes(hash)) this.hashes = this.hashes.filter((it) => it !== hash);
    else throw new RuleError('The password you are trying to remove from the user does not exist');
  }

  private addSelector(text: string): void {
    const rules = splitWords(text);
    if (!rules) throw new RuleError(BAD_RULE);
    const selector = this.newSelector();
    for (const rule of rules) selector.apply(rule);
    this.selectors.push(selector);
  }

  private newSelector(): Selector {
    return new Selector(this.engine, this.engine.config.get('acl-pubsub-default') === 'allchannels');
  }
}

/** Otherwise, a pattern's own quotes or parenthesis would be taken for syntax when it is read back. */
function quoteInSelector(rule: string): string {
  return /["']|\)$/.test(rule) ? quote(rule) : rule;
}

function joinSelectors(words: readonly string[]): string[] {
  const rules: string[] = [];
  let open: string[] = [];
  for (const word of words) {
    open.push(word);
    if (open[0].startsWith('(') && !word.endsWith(')')) continue;
    rules.push(open.join(' '));
    open = [];
  }
  if (open.length === 0) return rules;
  throw new RuleError(`Unmatched parenthesis in acl selector starting at '${withoutSecret(open[0])}'.`);
}
