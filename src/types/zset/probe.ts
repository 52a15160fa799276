import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, NULL } from '../../memory/memory';
import type { MemberTable } from './member-table';
import { countOf, itemAt, itemBytes, recordOf, scoreOf, touch } from './node-layout';

enum Target {
  Member,
  Score,
  Name,
}

/** What a `RankTree` is searching for. It is kept in fields, since an argument would box the score at each call. */
export class Probe {
  score: number = NaN;
  record: Handle = NULL;
  private target = Target.Member;
  private name: Slice | undefined = undefined;
  private orEqual = true;

  constructor(
    private readonly memory: Memory,
    private readonly members: MemberTable,
  ) {}

  /** `name` is needed only if the record cannot be read. */
  aimAtMember(score: number, record: Handle, name?: Slice): void {
    this.target = Target.Member;
    this.score = score;
    this.record = record;
    this.name = name;
  }

  aimAtScore(score: number, orEqual: boolean): void {
    this.target = Target.Score;
    this.score = score;
    this.orEqual = orEqual;
  }

  aimAtName(name: Slice, orEqual: boolean): void {
    this.target = Target.Name;
    this.name = name;
    this.orEqual = orEqual;
  }

  /** A borrowed name would keep its whole block alive. */
  forgetName(): void {
    this.name = undefined;
  }

  /** How many of the node's items precede the probe. */
  search(block: Block, node: Handle, height: number): number {
    const first = itemAt(node, height, 0);
    const bytes = itemBytes(height);
    let low = 0;
    let high = countOf(block, node);
    if (height === 0) this.memory.residue = touch(block, first, high * bytes);
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.precedes(block, first + middle * bytes)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Whether an item comes before the probe. A member precedes itself. */
  precedes(block: Block, item: number): boolean {
    const score = scoreOf(block, item);
    if (score !== this.score && this.target !== Target.Name) return score < this.score;
    return this.target === Target.Score ? this.orEqual : this.precedesByName(recordOf(block, item));
  }

  private precedesByName(record: Handle): boolean {
    if (this.target === Target.Member && record === this.record) return true;
    const order = this.members.name(record).compare(this.name ?? this.members.name(this.record));
    return order < 0 || (order === 0 && this.orEqual);
  }
}
