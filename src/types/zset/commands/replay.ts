import type { Slice } from '../../../base/bytes/slice';
import { formatDouble } from '../../../base/numbers/double';
import type { Client } from '../../../engine/client';
import { propagateBlessing } from '../../../engine/shared/blessing';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { SortedSet } from '../sorted-set';

const MEMBERS_PER_COMMAND = 512;

export interface Member {
  readonly name: Slice;
  readonly score: number;
  readonly deadline: number;
}

/** The set's current member. Its name is good until the set is next written. */
export function currentMember({ name, score, deadlines }: SortedSet): Member {
  return { name, score, deadline: deadlines?.of(name) ?? NO_DEADLINE };
}

/** Propagates members that were put in a set, in commands that a replica of any version knows unless they expire. */
export function propagateMembers({ db, effects }: Client, key: Slice, members: readonly Member[]): void {
  if (!effects.active) return;
  for (let from = 0; from < members.length; from += MEMBERS_PER_COMMAND) {
    const batch = members.slice(from, from + MEMBERS_PER_COMMAND);
    effects.rewrite(
      db,
      'ZADD',
      key,
      batch.flatMap(({ name, score }) => [formatDouble(score), name]),
    );
    for (const { name, deadline } of batch) {
      if (deadline !== NO_DEADLINE) effects.rewrite(db, 'ZPEXPIREAT', key, deadline, 'MEMBERS', 1, name);
    }
  }
}

/** Propagates the result of a STORE command, for one with an option that a replica may not know. */
export function propagateResult(client: Client, key: Slice, result: SortedSet | undefined): void {
  const { db, effects } = client;
  if (!effects.active) return;
  effects.rewrite(db, 'DEL', key);
  for (let from = 0; result && from < result.size; from += MEMBERS_PER_COMMAND) {
    const batch: Member[] = [];
    result.walk(from, Math.min(result.size, from + MEMBERS_PER_COMMAND), false, () =>
      batch.push(currentMember(result)),
    );
    propagateMembers(client, key, batch);
  }
  propagateBlessing(client, key);
}
