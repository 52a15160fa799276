// The inputs of ZUNION, ZINTER and ZDIFF, which may be sorted sets, sets or missing.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { type Database, openAs } from '../../../store/database';
import { SET } from '../../set/type';
import type { ScoreVisitor, SortedSet } from '../sorted-set';
import { SORTED_SET } from '../type';

/** What a plain set's members score. */
const SET_SCORE = 1;

export interface Scores {
  readonly size: number;
  scoreOf(name: Slice): number | undefined;
  forEach(visit: ScoreVisitor): void;
  /** Visits about `count` names from a cursor that starts at 0, and returns the next cursor, or 0. */
  walkNames(cursor: number, count: number, visit: (name: Slice) => void): number;
}

export interface Operand {
  readonly scores: Scores;
  weight: number;
}

const NO_SCORES: Scores = { size: 0, scoreOf: () => undefined, forEach: () => undefined, walkNames: () => 0 };

class SortedScores implements Scores {
  readonly size: number;

  constructor(private readonly set: SortedSet) {
    this.size = set.size;
  }

  scoreOf(name: Slice): number | undefined {
    return this.set.scoreOf(name);
  }

  forEach(visit: ScoreVisitor): void {
    this.set.forEach(visit);
  }

  walkNames(cursor: number, count: number, visit: (name: Slice) => void): number {
    const end = Math.min(this.size, cursor + count);
    this.set.walk(cursor, end, false, visit);
    return end < this.size ? end : 0;
  }
}

function readScores(db: Database, key: Slice): Scores {
  const entry = db.readAny(key);
  if (!entry) return NO_SCORES;
  if (entry.typeCode !== SET.code) return new SortedScores(openAs(entry, SORTED_SET));
  const set = SET.open(entry);
  return {
    size: set.size,
    scoreOf: (name) => (set.has(name) ? SET_SCORE : undefined),
    forEach: (visit) => set.forEach((name) => void visit(name, SET_SCORE)),
    walkNames: (cursor, count, visit) => set.walk(cursor, count, visit),
  };
}

/** Reads `numkeys key [key ...]`, and opens the keys. */
export function readOperands(db: Database, args: Args, index: number): Operand[] {
  const count = args.integer(index);
  if (count < 1)
    throw new ReplyError(`ERR at least 1 input key is needed for '${args.text(0).toLowerCase()}' command`);
  if (index + count >= args.count) throw SYNTAX_ERROR;
  const operands: Operand[] = [];
  for (let i = 1; i <= count; i++) operands.push({ scores: readScores(db, args.key(index + i)), weight: 1 });
  return operands;
}
