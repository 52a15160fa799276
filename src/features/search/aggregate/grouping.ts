import { ReplyError } from '../../../base/errors';
import { isList, type Value } from '../expressions/value';
import type { Meter } from './meter';
import type { Accumulator, Reducer } from './reducers/reducer';
import { bytesOf, type Identity, identityOf, Row, type Stage } from './row';

/** What V8 takes for a group besides its keys, and for each of its accumulators while that is empty. */
const GROUP_BYTES = 192;
const ACCUMULATOR_BYTES = 96;

interface Group {
  readonly keys: readonly Value[];
  readonly accumulators: readonly Accumulator[];
}

export interface GroupRules {
  readonly keySlots: readonly number[];
  readonly reducers: readonly Reducer[];
  readonly maxGroups: number;
  /** Hears how many groups there are, before the first is given. */
  counted(groups: number): void;
}

/** Gives a row for each group, in the order in which they first appeared: its keys, and then its reductions. */
export class Grouper implements Stage {
  private readonly groups = new Map<Identity, Group>();
  private finished: Iterator<Group, undefined> | undefined = undefined;
  private given = 0;
  /** Those of the group that is being looked for. */
  private readonly keys: Value[] = [];

  constructor(
    private readonly upstream: Stage,
    private readonly rules: GroupRules,
    private readonly meter: Meter,
  ) {}

  next(): Row | undefined {
    this.finished ??= this.takeAll();
    const group = this.finished.next().value;
    if (!group) return undefined;
    this.meter.startRow();
    const row = new Row(this.given++);
    row.values.push(...group.keys, ...group.accumulators.map((accumulator) => accumulator.result()));
    return row;
  }

  private takeAll(): Iterator<Group, undefined> {
    for (let row = this.upstream.next(); row; row = this.upstream.next()) this.distribute(row, 0);
    this.rules.counted(this.groups.size);
    return this.groups.values();
  }

  /** A row with a list for a key is in the group of each of its elements. Keys before `from` are settled. */
  private distribute(row: Row, from: number): void {
    const { keySlots, reducers } = this.rules;
    for (let at = from; at < keySlots.length; at++) {
      const value = row.values[keySlots[at]] ?? null;
      if (isList(value) && value.length > 1) {
        for (const element of value) {
          this.keys[at] = element;
          this.distribute(row, at + 1);
        }
        return;
      }
      this.keys[at] = isList(value) ? (value[0] ?? null) : value;
    }
    const identity = identityOf(keySlots.length === 1 ? this.keys[0] : this.keys);
    this.meter.spend(bytesOf(identity) + reducers.length);
    for (const accumulator of (this.groups.get(identity) ?? this.addGroup(identity)).accumulators)
      accumulator.add(row);
  }

  private addGroup(identity: Identity): Group {
    const { reducers, maxGroups } = this.rules;
    if (this.groups.size >= maxGroups)
      throw new ReplyError(`Aggregate GROUPBY exceeded MAX_AGGREGATE_GROUPS limit of ${maxGroups} groups`);
    this.meter.hold(
      GROUP_BYTES + bytesOf(identity) + bytesOf(this.keys) + reducers.length * ACCUMULATOR_BYTES,
    );
    const group = { keys: [...this.keys], accumulators: reducers.map((start) => start()) };
    this.groups.set(identity, group);
    return group;
  }
}
