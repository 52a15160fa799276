import type { Args } from '../../resp/args';
import type { Storage } from '../../store/entries/storage';
import type { KeyTable } from '../../store/key-table';
import { MAX_WARMED_KEYS, MIN_BYTES_TO_WARM, Warmer } from '../../store/warmer';
import { type Command, Flag } from '../command';

/** Finds the keys and members that a batch is likely to use, and has them brought into the CPU's cache. */
export class BatchWarmer {
  private warmer: Warmer | undefined = undefined;

  constructor(
    private readonly storage: Storage,
    private readonly commands: readonly (Command | undefined)[],
    private readonly requests: readonly Args[],
  ) {}

  get isWorthwhile(): boolean {
    return this.storage.memory.usedBytes >= MIN_BYTES_TO_WARM;
  }

  warm(table: KeyTable, count: number): void {
    if (!this.isWorthwhile || (count === 1 && !this.commands[0]?.keyStep)) return;
    this.warmer ??= new Warmer(this.storage);
    const { warmer } = this;
    for (let i = 0; i < count; i++) {
      const command = this.commands[i];
      if (!command) continue;
      const { items, count: wordCount } = this.requests[i];
      const { firstKey, keyStep, firstMember } = command;
      const member = firstMember > 0 && firstMember < wordCount ? items[firstMember] : undefined;
      const isWrite = (command.flags & (Flag.Write | Flag.Wrapper)) !== 0;
      let at = firstKey < 0 ? wordCount + firstKey : firstKey;
      for (; at > 0 && at < wordCount && warmer.count < MAX_WARMED_KEYS; at += keyStep || wordCount) {
        warmer.add(items[at], member, isWrite);
      }
    }
    warmer.run(table);
  }
}
