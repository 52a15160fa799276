// The second look at a command's keys, where they are opened.
//
// The guard judges a request by the keys that its declaration shows. If a handler opens any other, that key is
// judged here, as is its database, so a declaration that misses either cannot let it through.

import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import type { Command } from '../../engine/command';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import type { Host } from './host';
import { Access } from './needs';
import { Reason } from './selector';
import type { User } from './user';

interface Judge {
  /** Undefined for a client that may do anything. */
  userOf(client: Client): User | undefined;
  refuse(client: Client, reason: Reason, object: string): never;
}

export class KeyCheck {
  private running: { client: Client; user: User; command: Command; args: Args } | undefined = undefined;
  /** The running request's declared keys, as byte strings, once they have been needed. */
  private declared: Set<string> | undefined = undefined;

  constructor(
    private readonly engine: Host,
    private readonly judge: Judge,
  ) {}

  toggle(isOn: boolean): void {
    const { dispatcher, keyspace } = this.engine;
    dispatcher.calling.toggle(this.calling, isOn);
    dispatcher.called.toggle(this.called, isOn);
    keyspace.hooks.opening.toggle(this.opening, isOn);
    if (!isOn) this.called();
  }

  private readonly calling = (client: Client, command: Command, args: Args): void => {
    const user = this.judge.userOf(client);
    this.running = user && { client, user, command, args };
    this.declared = undefined;
  };

  private readonly called = (): void => {
    this.running = undefined;
  };

  private readonly opening = (db: Database, key: Slice, forWrite: boolean): void => {
    if (!this.running) return;
    const { client, user, command, args } = this.running;
    const access = forWrite ? Access.Write : Access.Read;
    if (user.allowsKey(db.id, key, access)) return;
    if (!user.selectors.some((it) => it.databases.allows(db.id)))
      this.judge.refuse(client, Reason.Database, String(db.id));
    // A declared key may need less: STRLEN takes either permission.
    this.declared ??= new Set(command.findKeys(args).map(({ index }) => args.text(index)));
    if (!this.declared.has(key.toString())) this.judge.refuse(client, Reason.Key, key.toString());
  };
}
