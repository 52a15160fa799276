// What BF.RESERVE and BF.INSERT ask of a new filter. Each has error texts of its own.

import { ReplyError, wrongArity } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { type Defaults, MAX_CAPACITY, MAX_ERROR_RATE, MAX_EXPANSION } from '../settings';
import { BAD_CAPACITY, findOption, initialsOf, UNKNOWN_ARGUMENT } from '../shared/reading';
import type { Wishes } from './shape';

const MAX_RESERVE_WORDS = 7;

const RATE_NOT_A_NUMBER = new ReplyError('ERR bad error rate');
const RATE_OUT_OF_RANGE = new ReplyError('ERR error rate must be in the range (0.000000, 1.000000)');
const CAPACITY_NOT_A_NUMBER = new ReplyError('ERR bad capacity');
const CAPACITY_OUT_OF_RANGE = new ReplyError(`ERR capacity must be in the range [1, ${MAX_CAPACITY}]`);
const NO_EXPANSION = new ReplyError('ERR no expansion');
const EXPANSION_NOT_A_NUMBER = new ReplyError('ERR bad expansion');
const EXPANSION_OUT_OF_RANGE = new ReplyError(`ERR expansion must be in the range [0, ${MAX_EXPANSION}]`);
const CANNOT_EXPAND = new ReplyError('Nonscaling filters cannot expand');
const BAD_RATE = new ReplyError('Bad error rate');
const BAD_EXPANSION = new ReplyError('Bad expansion');

export function defaultWishes(defaults: Defaults): Wishes {
  const expansion = defaults.get('bf-expansion-factor');
  const capacity = defaults.get('bf-initial-size');
  return { errorRate: defaults.get('bf-error-rate'), capacity, expansion, isNonScaling: expansion === 0 };
}

function checkedRate(rate: number, error: ReplyError): number {
  if (rate <= 0 || rate >= 1) throw error;
  return Math.min(rate, MAX_ERROR_RATE);
}

export function parseReserve(args: Args, defaults: Defaults): Wishes {
  if (args.count > MAX_RESERVE_WORDS) throw wrongArity('bf.reserve');
  const wishes = defaultWishes(defaults);
  wishes.errorRate = checkedRate(args.double(2, RATE_NOT_A_NUMBER), RATE_OUT_OF_RANGE);
  wishes.capacity = args.integer(3, CAPACITY_NOT_A_NUMBER);
  if (wishes.capacity < 1 || wishes.capacity > MAX_CAPACITY) throw CAPACITY_OUT_OF_RANGE;
  wishes.isNonScaling ||= findOption(args, 'NONSCALING', 4) !== undefined;
  const option = findOption(args, 'EXPANSION', 4);
  if (option === undefined) return wishes;
  if (option === args.count - 1) throw NO_EXPANSION;
  wishes.expansion = args.integer(option + 1, EXPANSION_NOT_A_NUMBER);
  if (wishes.expansion !== 0 && wishes.isNonScaling) throw CANNOT_EXPAND;
  if (wishes.expansion < 0 || wishes.expansion > MAX_EXPANSION) throw EXPANSION_OUT_OF_RANGE;
  return wishes;
}

export interface Insertion {
  /** Undefined with NOCREATE. */
  readonly wishes: Wishes | undefined;
  readonly firstItem: number;
}

export function parseInsert(args: Args, defaults: Defaults): Insertion {
  const wishes = defaultWishes(defaults);
  let mayCreate = true;
  for (let i = 2; i < args.count; i++) {
    const initials = initialsOf(args.bytes(i));
    if (!/^[cein]/.test(initials)) throw UNKNOWN_ARGUMENT;
    if (i === args.count - 1) break;
    if (initials[0] === 'i') return { wishes: mayCreate ? wishes : undefined, firstItem: i + 1 };
    if (initials[0] === 'c') wishes.capacity = args.integerBetween(++i, 1, MAX_CAPACITY, BAD_CAPACITY);
    else if (initials.startsWith('er')) wishes.errorRate = checkedRate(args.double(++i, BAD_RATE), BAD_RATE);
    else if (initials[0] === 'e')
      wishes.expansion = args.integerBetween(++i, 0, MAX_EXPANSION, BAD_EXPANSION);
    else if (initials[2] === 'c') mayCreate = false;
    else wishes.isNonScaling = true;
  }
  throw wrongArity('bf.insert');
}
