// The keys of some slots, written while they go on changing.
//
// No command is about two slots, so each slot has a moment of its own: that at which its turn comes. Writes from then
// on are streamed, and earlier ones need not be. Within the slot, a key that is about to change is written first, out
// of turn, and one that is new is left out. So only names from one slot are ever remembered.
//
// A large collection is written in pieces, and commands that would change it wait for the last. Where nothing can
// wait, as when a member expires, the rest is written on the spot.

import { Slice } from '../../../base/bytes/slice';
import { Flag } from '../../../engine/command';
import { type Guard, Stage } from '../../../engine/dispatch/guards';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { Event, type KeyEvent } from '../../../store/events';
import type { KeyTable } from '../../../store/key-table';
import { HASH_RANGE } from '../slot-keys/hash-bags';
import { listingOf } from '../slot-keys/slot-listing';
import { SLOT_COUNT, slotOf } from '../slots';
import type { Context } from './host';
import { isLarge, type KeyCommands } from './key-commands';

/** No slot, and none of the numbers that stand for no slot of a request. */
const BEFORE_ALL = -Infinity;

export class SlotSnapshot {
  /** The one whose turn it is; SLOT_COUNT at the end. */
  private slot = BEFORE_ALL;
  private readonly laterSlots: Iterator<number, undefined>;
  /** The keys below this in the slot's order are written, unless they are in `listed`. Names are byte strings. */
  private cursor = HASH_RANGE;
  private readonly listed = new Set<string>();
  /** Those from the cursor on that are written or new. */
  private readonly settled = new Set<string>();
  /** The large values that are half written, or that commands wait for, each with its own cursor. */
  private readonly unfinished = new Map<string, number>();

  /** `onError` hears of what goes wrong during another client's write. */
  constructor(
    private readonly context: Context,
    slots: Iterable<number, undefined>,
    private readonly commands: KeyCommands,
    private readonly onError: (error: unknown) => void,
  ) {
    this.laterSlots = slots[Symbol.iterator]();
    this.listen(true);
  }

  /** Whether writes to this one of its slots must be streamed. */
  hasBegun(slot: number): boolean {
    return slot <= this.slot;
  }

  /** Does a little, between commands, and returns whether there is more. */
  step(): boolean {
    const [large] = this.unfinished.keys();
    const [name] = this.listed;
    if (large !== undefined) this.writePiece(large);
    else if (name !== undefined) this.take(name, this.entryOf(name));
    else if (this.cursor < HASH_RANGE) this.listMore();
    else this.beginNextSlot();
    return this.slot < SLOT_COUNT;
  }

  end(): void {
    this.listen(false);
    if (this.unfinished.size > 0) this.context.engine.resumePostponed();
  }

  private get table(): KeyTable {
    return this.context.engine.keyspace.database(0).table;
  }

  /** Anew each time, since compaction moves entries. */
  private entryOf(name: string): Entry {
    return this.table.find(Slice.of(name)) as Entry;
  }

  private beginNextSlot(): void {
    this.slot = this.laterSlots.next().value ?? SLOT_COUNT;
    this.cursor = 0;
    this.settled.clear();
    if (this.slot === SLOT_COUNT) this.end();
  }

  private listMore(): void {
    const { entries, next } = listingOf(this.table).batch(this.slot, this.cursor);
    for (const { key } of entries) {
      const name = key.toString();
      if (!this.settled.delete(name)) this.listed.add(name);
    }
    this.cursor = next;
  }

  private isAhead(key: Slice): boolean {
    return this.table.storage.hasher.of(key) >>> 0 >= this.cursor;
  }

  private isOwed(name: string, key: Slice): boolean {
    return this.isAhead(key) ? !this.settled.has(name) : this.listed.has(name);
  }

  /** Writes a key that is owed, or only begins with it. */
  private take(name: string, entry: Entry): void {
    if (!this.listed.delete(name)) this.settled.add(name);
    this.commands.check(entry);
    if (isLarge(entry)) this.unfinished.set(name, 0);
    else this.commands.writeWhole(entry);
  }

  private writePiece(name: string): void {
    const cursor = this.commands.writePiece(this.entryOf(name), this.unfinished.get(name) as number);
    if (cursor !== 0) return void this.unfinished.set(name, cursor);
    this.unfinished.delete(name);
    this.context.engine.resumePostponed();
  }

  private listen(isOn: boolean): void {
    const { keyspace, dispatcher } = this.context.engine;
    keyspace.hooks.beforeWrite.toggle(this.beforeWrite, isOn);
    keyspace.hooks.event.toggle(this.noteNewKey, isOn);
    dispatcher.guards.toggle(Stage.Pause, this.guard, isOn);
  }

  /** Takes the key now if it is owed, and returns its name. */
  private hurry(entry: Entry): string {
    const name = entry.key.toString();
    try {
      if (this.isOwed(name, entry.key)) this.take(name, entry);
    } catch (error) {
      this.onError(error);
    }
    return name;
  }

  private readonly beforeWrite = (entry: Entry): void => {
    if (slotOf(entry.key) !== this.slot) return;
    const name = this.hurry(entry);
    try {
      while (this.unfinished.has(name)) this.writePiece(name);
    } catch (error) {
      this.onError(error);
    }
  };

  private readonly noteNewKey = (_db: Database, key: Slice, event: KeyEvent): void => {
    if (event === Event.New && slotOf(key) === this.slot && this.isAhead(key))
      this.settled.add(key.toString());
  };

  private readonly guard: Guard = (client, command, args) => {
    if (client.kind !== 'normal' || client.wait) return;
    const { requests } = this.context.routing;
    if (requests.slotOf(client, command, args) !== this.slot) return;
    if (!(command.flagsFor(client, args) & (Flag.Write | Flag.MayReplicate))) return;
    let mustWait = false;
    requests.forEachKey(client, command, args, (key) => {
      const entry = this.table.find(key);
      if (entry && this.unfinished.has(this.hurry(entry))) mustWait = true;
    });
    if (mustWait) return 'postpone';
  };
}
