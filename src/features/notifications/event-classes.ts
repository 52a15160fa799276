import { SettingError } from '../../engine/settings/setting';

/** The bits of `notify-keyspace-events`: which events to publish, and on which kinds of channel. */
export enum EventClass {
  Generic = 1 << 0,
  String = 1 << 1,
  List = 1 << 2,
  Set = 1 << 3,
  Hash = 1 << 4,
  SortedSet = 1 << 5,
  Expired = 1 << 6,
  Evicted = 1 << 7,
  Stream = 1 << 8,
  Module = 1 << 9,
  Array = 1 << 10,
  New = 1 << 11,
  Overwritten = 1 << 12,
  TypeChanged = 1 << 13,
  KeyspaceChannel = 1 << 14,
  KeyeventChannel = 1 << 15,
  KeyMiss = 1 << 16,
  SubkeyspaceChannel = 1 << 17,
  SubkeyeventChannel = 1 << 18,
  SubkeyspaceitemChannel = 1 << 19,
  SubkeyspaceeventChannel = 1 << 20,
}

/** The letter of each bit, lowest first, which is also the order that Redis prints them in. */
const LETTERS = 'g$lshzxetdanocKEmSTIV';
/** What `A` stands for. */
const ALL = EventClass.New - 1;

export function parseEventClasses(text: string): number {
  let classes = 0;
  for (const letter of text) {
    if (letter === 'A') classes |= ALL;
    else if (LETTERS.includes(letter)) classes |= 1 << LETTERS.indexOf(letter);
    else throw new SettingError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
  }
  return classes;
}

export function formatEventClasses(classes: number): string {
  const hasAll = (classes & ALL) === ALL;
  const rest = hasAll ? classes & ~ALL : classes;
  return (hasAll ? 'A' : '') + [...LETTERS].filter((_, bit) => rest & (1 << bit)).join('');
}

export function classOfLetter(letter: string): EventClass {
  return 1 << LETTERS.indexOf(letter);
}
