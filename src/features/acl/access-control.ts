// Who each client is, and what it may do.
//
// The guard is listed only while it could refuse something: while a user is restricted, or a client has yet to
// log in. A server with just a password therefore pays nothing once its clients are in.

import { toByteString } from '../../base/bytes/byte-string';
import { Slice } from '../../base/bytes/slice';
import { hash, timingSafeEqual } from '../../base/crypto';
import { ReplyError, StartupError } from '../../base/errors';
import type { Client, Identity, Transaction } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import { Renames } from '../../engine/commands/renames';
import { Stage } from '../../engine/dispatch/guards';
import type { Args } from '../../resp/args';
import type { AclOffer } from '../offers/acl';
import { categoriesOf } from './categories';
import { databaseAt } from './database-rules';
import { followsFromRequirepass, readAclFile, readConfiguredUsers } from './declarations';
import { DenialLog } from './denial-log';
import type { Host, Offers } from './host';
import { KeyCheck } from './key-check';
import { Access, type Needs, needsOf } from './needs';
import { refusal } from './refusals';
import { type Denial, Reason, type Selector } from './selector';
import { User } from './user';

export const DEFAULT_USER = 'default';
const NO_AUTH = new ReplyError('NOAUTH Authentication required.');
const WRONG_PASSWORD = new ReplyError('WRONGPASS invalid username-password pair or user is disabled.');
const WRONG_SECRET = new ReplyError('WRONGPASS invalid internal password');
const NO_CLUSTER = new ReplyError(
  'ERR Cannot authenticate as an internal connection on non-cluster instances',
);

export class AccessControl implements AclOffer {
  /** Change it through `put` and `remove`. */
  users = new Map<string, User>();
  readonly denials: DenialLog;
  /** Clients that have not logged in. They act as the default user for as long as that is open to all. */
  private readonly anonymous = new Set<Client>();
  /** By `Command.id`, filled as commands are checked. */
  private needs: (Needs | undefined)[] | undefined = undefined;
  /** The database that a transaction's last queued SELECT leads to. */
  private readonly selected = new WeakMap<Transaction, number>();
  private readonly keyCheck: KeyCheck;
  /** Who was last asked about. A client's commands come in runs. */
  private recent: { readonly identity: Identity; readonly user: User } | undefined = undefined;
  private nodeSecret: (() => string) | undefined = undefined;
  private isOpen = true;
  private hasRestrictions = false;

  constructor(
    readonly engine: Host,
    private readonly offers: Offers,
  ) {
    this.denials = new DenialLog(engine, offers.clientList);
    this.keyCheck = new KeyCheck(engine, this);

    this.users.set(DEFAULT_USER, this.newDefaultUser());
    engine.hooks.connected.add((client) => this.logOut(client));
    engine.hooks.reset.add((client) => this.logOut(client));
    engine.hooks.closed.add((client) => this.forget(client));
    // Not a `watch`: undoing a failed CONFIG SET that way would wipe the passwords that ACL SETUSER gave.
    engine.config.committed.add((name) => name === 'requirepass' && this.requirePassword());
    this.refresh();
  }

  get defaultUser(): User {
    return this.users.get(DEFAULT_USER) as User;
  }

  start(): void {
    const { config, registry, dispatcher } = this.engine;
    const renamed = config.get('rename-command');
    if (renamed.length > 0) dispatcher.renames = new Renames(registry, renamed);
    if (config.get('aclfile') && config.get('user').length > 0) {
      throw new StartupError('Users can be declared in the config file or in an aclfile, but not in both');
    }
    if (config.get('aclfile')) this.loadFile(config.locate(config.get('aclfile')));
    else if (config.get('user').length > 0)
      for (const user of readConfiguredUsers(this.engine).values()) this.users.set(user.name, user);
    this.refresh();
    if (this.isOpen && config.get('requirepass')) {
      this.engine.log.warn('requirepass has no effect: the default user is declared with nopass');
    }
  }

  get needsNoPassword(): boolean {
    return this.defaultUser.needsNoPassword;
  }

  hasUser(name: string): boolean {
    return this.users.has(name);
  }

  categoriesOf(command: Command): string[] {
    return categoriesOf([command]);
  }

  configLines(): Record<string, string[]> {
    const { config } = this.engine;
    const lines = config.get('aclfile') ? [] : this.describeUsers();
    return { user: lines.filter((line) => !followsFromRequirepass(config, line)) };
  }

  logIn(client: Client, name: string, password: string, word: string): void {
    // An unknown name costs as much time as a wrong password.
    const isAccepted = (this.users.get(name) ?? this.defaultUser).accepts(password) && this.users.has(name);
    if (!isAccepted) {
      this.denials.add(client, Reason.Auth, word, name);
      throw WRONG_PASSWORD;
    }
    this.actAs(client, name);
  }

  admitNodes(secret: () => string): void {
    this.nodeSecret = secret;
  }

  logInAsNode(client: Client, secret: string): void {
    if (!this.nodeSecret) throw NO_CLUSTER;
    const [given, known] = [secret, this.nodeSecret()].map((text) => hash('sha256', text, 'buffer'));
    if (!timingSafeEqual(given, known)) throw WRONG_SECRET;
    this.actAs(client, DEFAULT_USER);
    client.isInternal = true;
  }

  logInByCertificate(client: Client, names: readonly string[]): void {
    const name = names.find((it) => this.users.get(it)?.isEnabled);
    if (name !== undefined) this.actAs(client, name);
    else if (names.length > 0) this.denials.add(client, Reason.Certificate, '', names[0]);
  }

  permits(client: Client, command: Command, args: Args): boolean {
    const user = this.userOf(client);
    return !user || !this.check(user, command, args, client.db.id);
  }

  permitsReadingAllKeys(client: Client, command: Command, args: Args): boolean {
    const needs = this.needsOf(command);
    const permits = (it: Selector): boolean =>
      it.readsAllKeys && !it.check(command, args, needs, client.db.id);
    return this.userOf(client)?.selectors.some(permits) ?? true;
  }

  readsAllKeys(client: Client): boolean {
    return this.userOf(client)?.selectors.some((it) => it.readsAllKeys && it.databases.isUnlimited) ?? true;
  }

  mayRead(client: Client, databaseId: number, key: string): boolean {
    return this.userOf(client)?.allowsKey(databaseId, Slice.of(key), Access.Read) ?? true;
  }

  mayUsePrefix(client: Client, databaseId: number, prefix: string, forWrite: boolean): boolean {
    const needed = forWrite ? Access.Read | Access.Write : Access.Read;
    const selectors = this.userOf(client)?.selectors;
    return (
      selectors?.some((it) => it.databases.allows(databaseId) && it.allowsPrefix(prefix, needed)) ?? true
    );
  }

  keyFilter(client: Client, command: Command, args: Args): ((key: Slice) => boolean) | undefined {
    if (this.permitsReadingAllKeys(client, command, args)) return undefined;
    const needs = this.needsOf(command);
    const selectors = (this.userOf(client) as User).selectors.filter(
      (it) => !it.check(command, args, needs, client.db.id),
    );
    return (key) => selectors.some((it) => it.allowsKey(key, Access.Read));
  }

  check(user: User, command: Command, args: Args, databaseId: number): Denial | undefined {
    return user.check(command, args, this.needsOf(command), databaseId);
  }

  put(user: User): void {
    this.users.set(user.name, user);
    this.refresh();
  }

  remove(name: string): boolean {
    const existed = this.users.delete(name);
    this.refresh();
    return existed;
  }

  /** Replaces all users, or throws a `StartupError` and changes nothing. */
  loadFile(path: string): void {
    const { config, log } = this.engine;
    const users = readAclFile(this.engine, path);
    if (!users.has(DEFAULT_USER)) {
      // Redis opens the server to all here, whatever `requirepass` says.
      users.set(DEFAULT_USER, this.newDefaultUser());
      if (!config.get('requirepass'))
        log.warn(`${path} does not declare the default user, so anyone may do anything`);
    }
    this.users = users;
    this.refresh();
  }

  /** One line for each user, in order of name. */
  describeUsers(): string[] {
    return [...this.users.keys()].sort().map((name) => `user ${name} ${this.users.get(name)?.describe()}`);
  }

  private readonly guard = (client: Client, command: Command, args: Args): void => {
    const user = this.userOf(client);
    if (!user) return;
    if (!client.caller.authenticated && !(command.flags & Flag.NoAuth)) throw NO_AUTH;
    const { transaction, db } = client;
    const isQueued = transaction && !transaction.isRunning;
    const denial = this.check(
      user,
      command,
      args,
      isQueued ? (this.selected.get(transaction) ?? db.id) : db.id,
    );
    if (denial)
      this.refuse(client, denial.reason, denial.index === 0 ? command.name : args.text(denial.index));
    if (isQueued && command.name === 'select') this.noteSelect(transaction, args);
  };

  /** Only for early refusals: EXEC checks each command again, in the database that it really runs in. */
  private noteSelect(transaction: Transaction, args: Args): void {
    const id = databaseAt(args, 1, this.engine.keyspace.databaseCount);
    if (id !== undefined) this.selected.set(transaction, id);
  }

  /** A primary's stream and a log file have none: what they hold was checked when it was first run. Nor has a node. */
  userOf({ caller, isReplaying }: Client): User | undefined {
    if (isReplaying || caller.isInternal) return undefined;
    const { identity } = caller;
    if (this.recent?.identity !== identity) {
      const user = this.users.get(identity.userName) ?? new User(this.engine, identity.userName);
      this.recent = { identity, user };
    }
    return this.recent.user;
  }

  refuse(client: Client, reason: Reason, object: string): never {
    this.denials.add(client, reason, object, client.caller.userName);
    throw refusal(client, reason, object);
  }

  private needsOf(command: Command): Needs {
    this.needs ??= new Array<Needs | undefined>(this.engine.registry.size).fill(undefined);
    const needs = this.needs[command.id] ?? needsOf(command);
    this.needs[command.id] = needs;
    return needs;
  }

  private newDefaultUser(): User {
    const user = User.open(this.engine, DEFAULT_USER);
    const password = this.engine.config.get('requirepass');
    return password === '' ? user : user.with(passwordRules(password));
  }

  private requirePassword(): void {
    this.put(this.defaultUser.with(passwordRules(this.engine.config.get('requirepass'))));
  }

  private actAs(client: Client, name: string): void {
    client.userName = name;
    client.isInternal = false;
    client.authenticated = true;
    this.forget(client);
  }

  private forget(client: Client): void {
    if (this.anonymous.delete(client)) this.listGuard();
  }

  private logOut(client: Client): void {
    client.userName = DEFAULT_USER;
    client.isInternal = false;
    client.authenticated = this.isOpen;
    if (this.isOpen || client.isClosed) return;
    this.anonymous.add(client);
    this.listGuard();
  }

  /** Brings the guard and the connected clients in line with the users. */
  private refresh(): void {
    this.recent = undefined;
    this.isOpen = this.defaultUser.isEnabled && this.defaultUser.needsNoPassword;
    this.hasRestrictions = [...this.users.values()].some((it) => it.isRestricted);
    for (const client of this.anonymous) client.authenticated = this.isOpen;
    for (const client of this.engine.clients.values()) {
      if (client.kind === 'primary') continue;
      const user = this.users.get(client.userName);
      if (!user || !this.mayKeepSubscriptions(client, user)) client.disconnect();
    }
    this.listGuard();
  }

  private mayKeepSubscriptions(client: Client, { selectors }: User): boolean {
    if (client.subscriptionCount === 0) return true;
    return this.offers.pubsub.everySubscription(client, (name, isPattern) =>
      selectors.some((it) => it.allowsChannel(name, isPattern)),
    );
  }

  private listGuard(): void {
    const isNeeded = this.hasRestrictions || (!this.isOpen && this.anonymous.size > 0);
    this.engine.dispatcher.guards.toggle(Stage.Permission, this.guard, isNeeded);
    this.keyCheck.toggle(this.hasRestrictions);
  }
}

function passwordRules(password: string): string[] {
  return password === '' ? ['nopass'] : ['resetpass', `>${toByteString(password)}`];
}
