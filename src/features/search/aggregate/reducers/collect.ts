import { ReplyError } from '../../../../base/errors';
import { ValueMap } from '../../expressions/value';
import type { Meter } from '../meter';
import { prefixed, sortKeysOf, withoutAt } from '../plan';
import { type Identity, identityOf, type NamedValue, type Row } from '../row';
import { BestRows, rowOrder, type SortSlot } from '../sorting';
import type { Accumulator, Reducer, ReducerCall } from './reducer';

interface Collecting {
  readonly project: (row: Row) => NamedValue[];
  readonly order: (one: Row, other: Row) => number;
  readonly offset: number;
  readonly limit: number;
  readonly isDistinct: boolean;
  readonly meter: Meter;
}

class Collection implements Accumulator {
  private readonly best: BestRows;

  constructor(private readonly rules: Collecting) {
    const { order, offset, limit, isDistinct, meter } = rules;
    this.best = new BestRows(isDistinct ? Infinity : offset + limit, order, meter);
  }

  add(row: Row): void {
    this.best.offer(row);
  }

  result(): ValueMap[] {
    const { project, offset, limit, isDistinct } = this.rules;
    const entries = this.best.drain().map((row) => new ValueMap(project(row)));
    return (isDistinct ? withoutRepeats(entries) : entries).slice(offset, offset + limit);
  }
}

function withoutRepeats(entries: readonly ValueMap[]): ValueMap[] {
  const seen = new Set<Identity>();
  return entries.filter((entry) => seen.size < seen.add(identityOf(entry)).size);
}

function readProjection(call: ReducerCall): Collecting['project'] {
  const { words, input } = call;
  if (!words.take('FIELDS')) throw new ReplyError('Bad arguments for COLLECT: FIELDS must come first');
  const names = words.take('*') ? ['*'] : words.list('FIELDS');
  if (names.length === 0) throw new ReplyError('Expected number of fields or `*` after FIELDS');
  if (names.length === 1 && names[0] === '*') return (row) => input.columns.entriesOf(row);
  const fields = names.map((word) => {
    const name = withoutAt(prefixed(word, 'FIELDS'));
    return { name, slot: call.slotOf(name) };
  });
  return ({ values }) =>
    fields.flatMap(({ name, slot }): NamedValue[] =>
      values[slot] === undefined ? [] : [[name, values[slot]]],
    );
}

/** Gives a group's rows as a list of maps. */
export function collect(call: ReducerCall): Reducer {
  const { words, input } = call;
  const project = readProjection(call);
  let keys: SortSlot[] = [];
  let [offset, limit, isDistinct] = [0, Infinity, false];
  while (!words.isAtEnd) {
    if (words.take('DISTINCT')) isDistinct = true;
    else if (words.take('LIMIT')) [offset, limit] = [words.integer('LIMIT', 0), words.integer('LIMIT', 1)];
    else if (words.take('SORTBY'))
      keys = sortKeysOf(words.list('SORTBY')).map(({ name, isDescending }) => ({
        slot: call.slotOf(name),
        isDescending,
      }));
    else call.expectEnd();
  }
  const { meter } = input;
  const rules = { project, order: rowOrder(keys, meter), offset, limit, isDistinct, meter };
  return () => new Collection(rules);
}
