// A declaration in the form of COMMAND INFO.

import { type Command, Flag } from '../../engine/command';
import type { KeySpec, KeyUse } from '../../engine/commands/key-specs';
import { Status, type Structure } from '../../engine/shared/structured-reply';
import type { AclOffer } from '../offers/acl';

/** No declaration has this one: it follows from the command's family. */
const MODULE_FLAG = (1 << 30) as Flag;

const FLAG_NAMES: readonly (readonly [Flag, string])[] = [
  [Flag.Write, 'write'],
  [Flag.ReadOnly, 'readonly'],
  [Flag.DenyOom, 'denyoom'],
  [MODULE_FLAG, 'module'],
  [Flag.Admin, 'admin'],
  [Flag.PubSub, 'pubsub'],
  [Flag.NoScript, 'noscript'],
  [Flag.Blocking, 'blocking'],
  [Flag.Loading, 'loading'],
  [Flag.Stale, 'stale'],
  [Flag.SkipMonitor, 'skip_monitor'],
  [Flag.SkipSlowlog, 'skip_slowlog'],
  [Flag.Asking, 'asking'],
  [Flag.Fast, 'fast'],
  [Flag.NoAuth, 'no_auth'],
  [Flag.NoMandatoryKeys, 'no_mandatory_keys'],
  [Flag.NoAsyncLoading, 'no_async_loading'],
  [Flag.NoMulti, 'no_multi'],
  [Flag.AllowBusy, 'allow_busy'],
  // EXEC is a wrapper too, but has no keys of its own.
  [Flag.Wrapper | Flag.NoMandatoryKeys, 'script_runner'],
];

/** Where the keys are, for clients that predate key specifications. */
interface KeyPositions {
  first: number;
  /** Negative from the end. */
  last: number;
  step: number;
  /** Whether there may be keys elsewhere too. */
  isMovable: boolean;
}

function statuses(words: readonly string[]): Set<Structure> {
  return new Set(words.map((word) => new Status(word)));
}

export function describeUse(use: KeyUse): Set<Structure> {
  return statuses(use.split(' '));
}

function keyPositions(specs: readonly KeySpec[]): KeyPositions {
  const positions = { first: 0, last: 0, step: 0, isMovable: false };
  for (const { use, begin, find } of specs) {
    const isRange = typeof begin === 'number' && find !== 'unknown' && find.last !== 'counted';
    if (isRange && (positions.first === 0 || (begin === positions.last + 1 && find.step === 1))) {
      const last = find.last as number;
      positions.first ||= begin;
      positions.last = last < 0 ? last : begin + last;
      positions.step = find.step;
    } else positions.isMovable = true;
    if (use.includes('incomplete')) positions.isMovable = true;
  }
  return positions;
}

function describeBegin(begin: KeySpec['begin']): Structure {
  if (begin === 'unknown') return { type: 'unknown', spec: {} };
  if (typeof begin === 'number') return { type: 'index', spec: { index: begin } };
  return { type: 'keyword', spec: { keyword: begin.keyword, startfrom: begin.from } };
}

function describeFind(find: KeySpec['find']): Structure {
  if (find === 'unknown') return { type: 'unknown', spec: {} };
  const { last, step, limit = 0 } = find;
  if (last === 'counted') return { type: 'keynum', spec: { keynumidx: 0, firstkey: 1, keystep: step } };
  return { type: 'range', spec: { lastkey: last, keystep: step, limit } };
}

function describeKeySpec({ use, begin, find }: KeySpec): Structure {
  return { flags: describeUse(use), begin_search: describeBegin(begin), find_keys: describeFind(find) };
}

export function describeCommand(command: Command, acl: AclOffer): Structure {
  const { first, last, step, isMovable } = keyPositions(command.keySpecs);
  const bits = command.family.listedAs ? command.flags | MODULE_FLAG : command.flags;
  const flags = FLAG_NAMES.filter(([flag]) => (bits & flag) === flag).map(([, name]) => name);
  return [
    command.name,
    command.arity,
    statuses(isMovable ? [...flags, 'movablekeys'] : flags),
    first,
    last,
    step,
    statuses(acl.categoriesOf(command).map((name) => `@${name}`)),
    new Set(command.declaration.tips),
    new Set(command.keySpecs.map(describeKeySpec)),
    command.isContainer ? command.subcommands.map((it) => describeCommand(it, acl)) : new Set<Structure>(),
  ];
}
