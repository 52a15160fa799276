// The inputs of ZUNION, ZINTER and ZDIFF, which may be sorted sets, sets or missing.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { expireSources } from '../../../engine/shared/members/lookup';
import type { Args } from '../../../resp/args';
import { openAs } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { SET } from '../../set/type';
import type { ScoreVisitor, SortedSet } from '../sorted-set';
import { SORTED_SET } from '../type';
import type { TimedSource } from './storing';

/** What a plain set's members score. */
const SET_SCORE = 1;

export interface Scores {
  readonly size: number;
  /** Undefined unless members have deadlines. */
  readonly timed?: TimedSource;
  scoreOf(name: Slice): number | undefined;
  forEach(visit: ScoreVisitor): void;
  /** Visits about `count` names from a cursor that starts at 0, and returns the next cursor, or 0. */
  walkNames(cursor: number, count: number, visit: (name: Slice) => void): number;
}

export interface Operand {
  scores: Scores;
  weight: number;
  /** Whether each member counts as 1, whatever its score. */
  isCounted: boolean;
}

const NO_SCORES: Scores = { size: 0, scoreOf: () => undefined, forEach: () => undefined, walkNames: () => 0 };

class SortedScores implements Scores {
  readonly size: number;

  constructor(private readonly set: SortedSet) {
    this.size = set.size;
  }

  get timed(): TimedSource | undefined {
    return this.set.deadlines?.members;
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

function scoresOf(entry: Entry | undefined): Scores {
  if (!entry) return NO_SCORES;
  if (entry.typeCode !== SET.code) return new SortedScores(openAs(entry, SORTED_SET));
  const set = SET.open(entry);
  return {
    size: set.liveSize,
    timed: set.hasDeadlines ? set : undefined,
    scoreOf: (name) => (set.has(name) ? SET_SCORE : undefined),
    forEach: (visit) => set.forEach((name) => void visit(name, SET_SCORE)),
    walkNames: (cursor, count, visit) => set.walk(cursor, count, visit),
  };
}

/** Reads `numkeys key [key ...]`, and opens the keys. */
export function readOperands(client: Client, args: Args, index: number, stores = false): Operand[] {
  const count = args.integer(index);
  if (count < 1)
    throw new ReplyError(`ERR at least 1 input key is needed for '${args.text(0).toLowerCase()}' command`);
  if (index + count >= args.count) throw SYNTAX_ERROR;
  const { db } = client;
  if (stores && db.hasDue) expireSources(client, args.range(index + 1, index + 1 + count));
  const operands: Operand[] = [];
  const mayExpire = db.hasDue;
  for (let i = 1; i <= count; i++) {
    operands.push({ scores: scoresOf(db.readAny(args.key(index + i))), weight: 1, isCounted: false });
  }
  // Each look at a key may remove due members, which spoils the views that an earlier look at the same key gave.
  for (let i = 0; mayExpire && i < count; i++) {
    if (operands[i].scores !== NO_SCORES)
      operands[i].scores = scoresOf(db.table.find(args.key(index + 1 + i)));
  }
  return operands;
}
