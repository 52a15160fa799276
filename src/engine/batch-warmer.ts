import type { KeyTable } from '../keyspace/key-table';
import { MemberWarmer } from '../keyspace/member-warmer';
import { MIN_KEYS_TO_WARM, Warmer } from '../keyspace/warmer';
import type { Args } from '../resp/args';
import type { Storage } from '../values/storage';
import { type Command, Flag } from './command';

/** More than this would push the first keys out of the cache again. */
const MAX_KEYS = 1024;

/** Finds the keys and members that a batch is likely to use, and has them brought into the CPU's cache. */
export class BatchWarmer {
  private keys: Warmer | undefined = undefined;
  private readonly members: MemberWarmer;

  constructor(
    private readonly storage: Storage,
    private readonly commands: readonly (Command | undefined)[],
    private readonly requests: readonly Args[],
    maxRequests: number,
  ) {
    this.members = new MemberWarmer(storage, maxRequests);
  }

  warm(table: KeyTable, count: number): void {
    if (count === 1 && !this.commands[0]?.keyStep) return;
    if (table.size >= MIN_KEYS_TO_WARM) this.warmKeys(table, count);
    if (this.storage.largeValues.count > 0) this.warmMembers(table, count);
  }

  private warmKeys(table: KeyTable, count: number): void {
    this.keys ??= new Warmer(this.storage, MAX_KEYS);
    const { keys } = this;
    for (let i = 0; i < count; i++) {
      const command = this.commands[i];
      if (!command) continue;
      const { items, count: wordCount } = this.requests[i];
      const { firstKey, keyStep } = command;
      let at = firstKey < 0 ? wordCount + firstKey : firstKey;
      for (; at > 0 && at < wordCount && keys.count < MAX_KEYS; at += keyStep || wordCount) {
        keys.add(items[at], (command.flags & (Flag.Write | Flag.Wrapper)) !== 0);
      }
    }
    keys.run(table);
  }

  private warmMembers(table: KeyTable, count: number): void {
    for (let i = 0; i < count; i++) {
      const command = this.commands[i];
      const args = this.requests[i];
      if (!command || command.firstMember === 0 || command.firstMember >= args.count) continue;
      this.members.add(table, args.items[command.firstKey], args.items[command.firstMember]);
    }
    this.members.run();
  }
}
