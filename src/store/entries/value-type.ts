import type { Slice } from '../../base/bytes/slice';
import type { Prefetcher } from '../../memory/prefetcher';
import type { KeyEvent, MemberRemoval } from '../events';
import { type Codec, kindsReadBy, type RecordKind } from '../rdb/codec';
import { Format } from '../rdb/versions';
import type { Digest } from './digest';
import type { Entry } from './entry';
import type { SlotOwner, SlotVisitor } from './slots';
import type { Storage } from './storage';

/** An entry, seen as its type. It lives for one command. */
export interface Value {
  readonly entry: Entry;
  /** Redis's name for the nearest of its own encodings. */
  readonly encoding: string;
  /** Whether the key should go, as that of an empty collection does. */
  readonly isSpent: boolean;
  /** A string's bytes, or a collection's members. */
  readonly size?: number;
  /** Gives the sizes of its parts, each under the name of its histogram in INFO. */
  measureParts?(note: (histogram: string, size: number) => void): void;
}

export interface TimedMember {
  readonly name: Slice;
  readonly value: Slice;
  readonly deadline: number;
}

/** Some of a collection's members, by the earliest of their deadlines. It is good until the collection is written. */
export interface DeadlineBranch {
  readonly deadline: number;
  /** Hands over its smaller parts, and returns the name of the member with that deadline unless one of them has it. */
  open(add: (part: DeadlineBranch) => void): Slice | undefined;
}

/** For reading: members, among which are all of a collection's that have a deadline. */
export interface MemberDeadlines {
  /** With those that are due, and without. */
  readonly size: number;
  readonly liveSize: number;
  readonly deadlineOrder: DeadlineBranch;
  deadlineOf(name: Slice): number | undefined;
  scan(cursor: number, count: number, visit: (name: Slice, value: Slice, deadline: number) => void): number;
}

/** A value whose members have deadlines of their own. Those that are due stay hidden until they are removed. */
export interface TimedCollection extends Value {
  /** Only while a member has a deadline. */
  readonly timed: MemberDeadlines;
  /** Whether any member is not due. */
  readonly hasLive: boolean;
  /** NO_DEADLINE for a member without one; undefined for no member, or for one that is due. */
  deadlineOf(name: Slice): number | undefined;
  /** Visits the members that have deadlines, due or not, in any order. */
  forEachTimed(visit: (name: Slice, deadline: number) => void): void;
  /** The named member if it is due; with no name, the one that has been due longest. */
  dueMember(name?: Slice): TimedMember | undefined;
  /** Takes the one that `dueMember` has just given. */
  removeDue(member: TimedMember): void;
  /**
   * For a type that must step over due members to hide them: how many such steps commands have taken since the last
   * call. As many more members are then removed, so that a backlog is not paid for again and again.
   */
  takeArrears?(): number;
}

export interface MemberExpiry {
  /** Only for an entry in which some member has a deadline. */
  open(entry: Entry): TimedCollection;
  readonly event: MemberRemoval;
  /** That of giving members a deadline. */
  readonly scheduled: KeyEvent;
  /** Takes a key and a member, and replays the removal. */
  readonly command: string;
}

/** A fork is a copy that is quick to make, since it shares most of its slots with the original; see `Memory.share`. */
export interface Forking {
  /** Whether what would have to be copied is little. */
  isPossible(entry: Entry): boolean;
  /** Like `ValueType.visitSlots`, but slots that refer to no others, and that no write changes while shared, go to `share`. */
  visitSlots(entry: Entry, cursor: number, visit: SlotVisitor, share: SlotVisitor): number;
}

/**
 * What a type keeps about all of its keys in one table, such as an index of them. It hears of each key that comes or
 * goes, by whatever way, and is flushed and swapped with the table. Entries move without its knowing.
 */
export interface Roster {
  /** If memory runs out, nothing has changed. */
  add(entry: Entry): void;
  /** The value is still whole. It never fails. */
  remove(entry: Entry): void;
  /** See `SlotOwner`. */
  visitSlots(cursor: number, visit: SlotVisitor): number;
  /** Frees a piece of itself, and returns whether all is gone. */
  dismantle(): boolean;
}

/** For values that refer to other keys of their database by name. */
export interface Ties {
  /** The entries that it is tied to. `open` gives another key for reading. */
  partners(entry: Entry, open: (key: Slice) => Entry | undefined): Entry[];
  /** The entry was called `from`. `open` gives another key for writing. If memory runs out, nothing has changed. */
  renamed(entry: Entry, from: Slice, open: (key: Slice) => Entry | undefined): void;
  /** The entry is a new copy, which is tied to nothing. It never fails. */
  cut(entry: Entry): void;
}

/** All that the store knows of a type. */
export interface ValueType<View extends Value = Value> extends SlotOwner {
  /** Stands for the type in an entry. Below 256, and Redis's own number where it has one. */
  readonly code: number;
  /** Stands for it in digests, where Redis's number is not `code`. */
  readonly digestCode?: number;
  /** What TYPE replies. */
  readonly name: string;
  /** A new, empty value is this many zero bytes. */
  readonly emptyBytes: number;
  open(entry: Entry): View;
  readonly codec: Codec<View>;
  /** Puts the value's content in the digest. */
  digest(value: View, digest: Digest): void;
  /** For a type that Redis's COPY refuses, as a replica that is Redis would. */
  readonly refusesCopy?: boolean;
  /** For a type whose huge values must stay writable while a snapshot saves them. */
  readonly forking?: Forking;
  /** For a type whose members can have deadlines. It reports the earliest through `entry.owner`. */
  readonly members?: MemberExpiry;
  readonly ties?: Ties;
  createRoster?(storage: Storage): Roster;
  /**
   * For an entry with the OWNS_SLOTS flag: asks for the memory that a command is likely to read. It is
   * called for pass 0, then 1 and so on while it returns true, and each pass can read what those before asked for.
   */
  prefetch?(entry: Entry, member: Slice | undefined, pass: number, prefetcher: Prefetcher): boolean;
}

/** Redis's one number for the types of all modules. */
export const MODULE_OBJECT_CODE = 5;

const TYPE_CODES = 256;

/** The types that a server has. */
export class ValueTypes {
  hasRosters = false;

  private readonly byCode: (ValueType | undefined)[] = [];

  private readonly byRecordKind = new Map<RecordKind, ValueType>();

  /** By code, whether a value of the type has been made empty and then filled, as collections are. */
  private readonly made = new Uint8Array(TYPE_CODES);

  constructor(types: readonly ValueType[]) {
    this.add(types);
  }

  add(types: readonly ValueType[]): void {
    for (const type of types) {
      if (this.byCode[type.code]) throw new Error(`Two types have the code ${type.code}`);
      this.byCode[type.code] = type;
      this.hasRosters ||= type.createRoster !== undefined;
      for (const kind of kindsReadBy(type.codec)) this.byRecordKind.set(kind, type);
    }
  }

  noteMade({ code }: ValueType): void {
    this.made[code] = 1;
  }

  /** Whether a value that has no member deadlines may need more than the common format. */
  get mayBeUncommon(): boolean {
    return [...this.byRecordKind.values()].some(({ code, members, codec: { forms } }) =>
      typeof forms === 'function' ? !members && this.made[code] === 1 : forms[0].format !== Format.Common,
    );
  }

  of(entry: Entry): ValueType {
    return this.byCode[entry.typeCode] as ValueType;
  }

  /** The type that reads this kind of record in a snapshot. */
  storedAs(kind: RecordKind): ValueType | undefined {
    return this.byRecordKind.get(kind);
  }

  open(entry: Entry): Value {
    return this.of(entry).open(entry);
  }
}
