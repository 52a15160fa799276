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
  Bitmap = 1 << 11,
  New = 1 << 12,
  Overwritten = 1 << 13,
  TypeChanged = 1 << 14,
  KeyspaceChannel = 1 << 15,
  KeyeventChannel = 1 << 16,
  KeyMiss = 1 << 17,
  SubkeyspaceChannel = 1 << 18,
  SubkeyeventChannel = 1 << 19,
  SubkeyspaceitemChannel = 1 << 20,
  SubkeyspaceeventChannel = 1 << 21,
}

/** The letter of each bit, lowest first, which is also the order that Redis prints them in. */
const LETTERS = 'g$lshzxetdabnocKEmSTIV';
/** What `A` stands for. */
const ALL = EventClass.New - 1;

export function parseEventClasses(text: string): number {
  let classes = 0;
  for (const letter of text) {
    if (letter === 'A') classes |= ALL;
    else if (LETTERS.includes(letter)) classes |= 1 << LETTERS.indexOf(letter);
    else throw new SettingError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocabSTIV'.");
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
