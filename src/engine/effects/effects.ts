// The stream of writes that the append-only log and replicas consume.
//
// The dispatcher records each command that changed data. A command that would not replay the same way
// (a relative TTL, a random pick, a blocking pop) calls `rewrite` with one that does. All that an outermost
// command caused, expiry included, leaves as one unit, inside MULTI and EXEC if it is more than one command.

import type { BlockPool } from '../../base/bytes/block-pool';
import { Hook } from '../../base/hook';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { TimedMember } from '../../store/entries/value-type';
import type { KeyspaceHooks } from '../../store/hooks';
import type { Config } from '../settings/config';
import { type EffectSink, EffectStream, type Word } from './effect-stream';

export type { EffectSink, Word };

type LazyFreeSetting = `lazyfree-lazy-${'expire' | 'eviction' | 'server-del'}`;

/** Who an effect is for. The values are those of `redis.set_repl`. */
export enum Target {
  Log = 1 << 0,
  Replicas = 1 << 1,
  All = Log | Replicas,
}

export class Effects {
  /** Whether anything listens. Test it before preparing words at some cost. */
  active = false;
  /** Whether the running command has seen to its own propagation. */
  handled = false;
  /** Keeps the unit open, for a command that is suspended. */
  isHeld = false;
  /** The last chance to add to a unit, with or without sinks. No command holds a view of the data by then. */
  readonly unitEnding: Hook = new Hook();
  /** Emitted after a unit has gone to the sinks. */
  readonly unitEnded: Hook = new Hook();
  readonly log: EffectStream;
  readonly replicas: EffectStream;
  /** Those that the running command may reach, and those of them that listen. */
  private allowed = Target.All;
  private targets = 0;

  constructor(
    blocks: BlockPool,
    private readonly hooks: KeyspaceHooks<Database>,
    private readonly config: Config,
  ) {
    this.log = new EffectStream(blocks, () => this.sinksChanged());
    this.replicas = new EffectStream(blocks, () => this.sinksChanged());
  }

  /** Propagates this in place of the running command. Several calls make several commands. */
  rewrite(db: Database | undefined, ...words: Word[]): void {
    if (!this.active) return;
    this.handled = true;
    this.add(db, words);
  }

  /** Propagates nothing in place of the running command. */
  suppress(): void {
    this.handled = true;
  }

  /** Propagates this besides the running command. `db` is undefined where the database does not matter. */
  emit(db: Database | undefined, ...words: Word[]): void {
    if (this.active) this.add(db, words);
  }

  /** The command that propagates a deletion of this kind. A Redis replica frees in the background for UNLINK. */
  deletion(kind: LazyFreeSetting): 'DEL' | 'UNLINK' {
    return this.active && this.config.get(kind) ? 'UNLINK' : 'DEL';
  }

  /** Propagates what the work does to these targets only. */
  only(targets: Target, work: () => void): void {
    this.allow(targets);
    try {
      work();
    } finally {
      this.allow(Target.All);
    }
  }

  /** Propagates the request as it came. */
  record(db: Database, args: Args, targets: Target = Target.All): void {
    if (this.targets & targets & Target.Log) this.log.addRequest(db, args);
    if (this.targets & targets & Target.Replicas) this.replicas.addRequest(db, args);
  }

  /** The running command has changed data in a way that no effect can tell. See `EffectStream.broken`. */
  markGap(): void {
    if (this.targets & Target.Log) this.log.markGap();
    if (this.targets & Target.Replicas) this.replicas.markGap();
  }

  endUnit(): void {
    if (this.isHeld) return;
    if (this.unitEnding.active) this.unitEnding.emit();
    if (this.log.commandCount + this.replicas.commandCount === 0) return;
    this.log.sendUnit();
    this.replicas.sendUnit();
    if (this.unitEnded.active) this.unitEnded.emit();
  }

  private add(db: Database | undefined, words: readonly Word[]): void {
    if (this.targets & Target.Log) this.log.addWords(db, words);
    if (this.targets & Target.Replicas) this.replicas.addWords(db, words);
  }

  private allow(allowed: Target): void {
    this.allowed = allowed;
    this.targets =
      allowed & ((this.log.isOpen ? Target.Log : 0) | (this.replicas.isOpen ? Target.Replicas : 0));
    this.active = this.targets !== 0;
  }

  private sinksChanged(): void {
    const isOpen = this.log.isOpen || this.replicas.isOpen;
    this.hooks.keyExpiring.toggle(this.keyExpiring, isOpen);
    this.hooks.memberExpiring.toggle(this.memberExpiring, isOpen);
    this.allow(this.allowed);
  }

  private readonly keyExpiring = (db: Database, entry: Entry): void =>
    this.emit(db, this.deletion('lazyfree-lazy-expire'), entry.key);

  private readonly memberExpiring = (db: Database, entry: Entry, member: TimedMember): void =>
    this.emit(db, db.table.types.of(entry).members?.command as string, entry.key, member.name);
}
