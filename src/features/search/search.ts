import { ReplyError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import type { RestorePolicy } from '../../engine/modules/declaration';
import type { Handle } from '../../memory/memory';
import type { Database } from '../../store/database';
import type { KeyTable } from '../../store/key-table';
import type { Dataset } from '../../store/rdb/loader';
import type { AuxRecord } from '../../store/rdb/module-extras';
import { Cursors } from './aggregate/cursors';
import { Dictionaries } from './dictionaries/dictionaries';
import { dictionariesRecord, readDictionariesRecord } from './dictionaries/record';
import type { Host, Offers, SearchConfig } from './host';
import { Follower } from './indexing/follower';
import { Scans } from './indexing/scans';
import { INDEXED_DATABASE, SearchIndex } from './indexing/search-index';
import { Budget } from './query/budget';
import { DICTIONARY_TYPE, INDEX_TYPE } from './record-types';
import type { Definition } from './schema/definition';
import { readIndexRecord } from './schema/record-reader';
import { indexRecord } from './schema/record-writer';
import { keepDocs } from './storage/doc-lists';

const NO_PERMISSION = new ReplyError('NOPERM User does not have the required permissions to query the index');
/** How soon a temporary index is looked at again, while its time is up and the server may not delete. */
const RETRY_MS = 1000;

/** One server's indexes. */
export class Search {
  readonly config: SearchConfig;
  readonly indexes = new Map<string, SearchIndex>();
  readonly aliases = new Map<string, SearchIndex>();
  readonly scans: Scans;
  readonly cursors: Cursors;
  readonly dictionaries: Dictionaries;
  /** Those of a snapshot whose keys are about to be installed. */
  private incoming: readonly Definition[] = [];
  private readonly follower: Follower;
  private readonly lapses = new Map<SearchIndex, Timer>();

  constructor(
    readonly engine: Host,
    readonly offers: Offers,
  ) {
    this.config = engine.config;
    this.follower = new Follower(engine);
    this.scans = new Scans(engine, this.follower, (name) => this.find(name));
    this.cursors = new Cursors(engine);
    this.dictionaries = new Dictionaries(engine.keyspace.storage);
    engine.keyspace.hooks.replaced.add(this.replaced);
    engine.keyspace.hooks.compacting.add((add) => add(this.compaction()));
  }

  /** By its name, or else by an alias. */
  find(name: string): SearchIndex | undefined {
    return this.indexes.get(name) ?? this.aliases.get(name);
  }

  /** For a command about an index's definition. */
  require(client: Client, name: string): SearchIndex {
    const index = this.find(name);
    if (!index) throw new ReplyError(`${name}: no such index`);
    this.checkAccess(client, index, false);
    return index;
  }

  /** For a command that reads an index's documents, which are then as the keys are now. */
  open(client: Client, name: string): SearchIndex {
    this.offers.cluster.forbidPartial('Search');
    const index = this.require(client, name);
    this.scans.finishIfAwaited(index);
    this.catchUp();
    index.uses++;
    index.usedAt = this.engine.keyspace.now;
    return index;
  }

  catchUp(): void {
    let budget: Budget | undefined;
    this.follower.catchUp(() => {
      budget ??= new Budget(this.engine.clock, this.config.get('search-timeout'));
      budget.step();
    });
  }

  /** As in Redis, a user must have every key that the index could hold. */
  mayUse(client: Client, { definition }: Pick<SearchIndex, 'definition'>, forWrite: boolean): boolean {
    return definition.prefixes.every((it) =>
      this.offers.acl.mayUsePrefix(client, INDEXED_DATABASE, it, forWrite),
    );
  }

  checkAccess(client: Client, index: Pick<SearchIndex, 'definition'>, forWrite: boolean): void {
    if (!this.mayUse(client, index, forWrite)) throw NO_PERMISSION;
  }

  /** It starts with no documents. */
  add(definition: Definition): SearchIndex {
    const index = new SearchIndex(definition, this.engine);
    this.follower.add(index);
    this.indexes.set(index.name, index);
    for (const alias of definition.aliases) this.aliases.set(alias, index);
    if (definition.idleMs !== undefined) this.watchLapse(index, index.usedAt + definition.idleMs);
    return index;
  }

  /** For after a change to the definition. */
  rescan(index: SearchIndex): void {
    this.scans.start([index], false);
  }

  /** Propagates itself, as the deletions and a drop that keeps all documents. */
  drop(index: SearchIndex, deletesDocuments: boolean): void {
    const { effects, keyspace } = this.engine;
    if (deletesDocuments) this.deleteDocuments(index);
    this.forget(index);
    keyspace.changes++;
    effects.emit(index.db, 'FT.DROPINDEX', index.name, '_FORCEKEEPDOCS');
  }

  auxRecords(): AuxRecord[] {
    const definitions = [...this.indexes.values()].map(({ definition }) => definition);
    const wordlists = this.dictionaries.copy();
    return [
      ...(definitions.length > 0 ? [indexRecord(definitions)] : []),
      ...(wordlists.size > 0 ? [dictionariesRecord(wordlists)] : []),
    ];
  }

  /** Throws an `RdbError`. What it returns readies the snapshot's indexes for when its keys are installed. */
  stage({ auxRecords }: Dataset, policy: RestorePolicy): () => void {
    const record = auxRecords.get(INDEX_TYPE.name);
    const loaded = record ? readIndexRecord(record) : [];
    const kept = [...this.indexes.values()]
      .map(({ definition }) => definition)
      .filter(({ name }) => policy !== 'flush' && !loaded.some((it) => it.name === name));
    const words = auxRecords.get(DICTIONARY_TYPE.name);
    const wordlists = new Map([
      ...(policy === 'flush' ? [] : this.dictionaries.copy()),
      ...(words ? readDictionariesRecord(words) : []),
    ]);
    return () => {
      this.incoming = [...kept, ...loaded];
      this.dictionaries.incoming = wordlists;
    };
  }

  stop(): void {
    this.scans.stop();
    this.cursors.closeAll();
    for (const timer of this.lapses.values()) timer.cancel();
  }

  /** Returns a step, which says whether there is more to do. What is dropped meanwhile is left alone. */
  private compaction(): () => boolean {
    const { memory } = this.engine.keyspace.storage;
    const relocate = (handle: Handle): Handle => memory.relocate(handle);
    const { follower } = this;
    const { reviews } = follower;
    const walks = [...this.indexes.values()].map((index) => {
      const { contents } = index;
      return {
        walk: contents.walk(relocate),
        isInUse: () => this.indexes.get(index.name)?.contents === contents,
      };
    });
    if (reviews) walks.push({ walk: reviews.walk(relocate), isInUse: () => follower.reviews === reviews });
    return () => {
      const last = walks.at(-1);
      if (!last?.isInUse() || last.walk.next().done) walks.pop();
      return walks.length > 0;
    };
  }

  private deleteDocuments(index: SearchIndex): void {
    const { db, contents } = index;
    const { effects } = this.engine;
    this.scans.finishIfAwaited(index);
    this.follower.catchUp(() => {});
    const { ids } = contents.documents;
    for (const doc of keepDocs(ids.list(), index.liveness ?? (() => true))) {
      const key = contents.documents.keyOf(doc);
      const entry = db.writeInternally(key);
      if (!entry) continue;
      db.remove(entry);
      effects.emit(db, 'DEL', key);
    }
  }

  private forget(index: SearchIndex): void {
    this.indexes.delete(index.name);
    for (const alias of index.definition.aliases) this.aliases.delete(alias);
    this.lapses.get(index)?.cancel();
    this.lapses.delete(index);
    this.scans.cancel(index);
    this.follower.delete(index);
    this.cursors.closeAll(index);
    index.discard();
  }

  private watchLapse(index: SearchIndex, time: number): void {
    const { engine } = this;
    const look = (): void => {
      if (!this.lapses.has(index)) return;
      const { now, expiry, replaying } = engine.keyspace;
      const lapsesAt = index.usedAt + (index.definition.idleMs as number);
      if (lapsesAt > now) this.watchLapse(index, lapsesAt);
      else if (expiry.isHeld || replaying) this.watchLapse(index, now + RETRY_MS);
      else this.drop(index, true);
    };
    this.lapses.set(
      index,
      engine.clock.at(time, () => engine.turn(look)),
    );
  }

  /** As in Redis, a flush takes the indexes with it. After SWAPDB they cover the keys that are there now. */
  private readonly replaced = (db: Database, _previous: KeyTable, cause: 'flush' | 'swap'): void => {
    if (db.id !== INDEXED_DATABASE) return;
    this.follower.forget();
    if (cause === 'swap') {
      for (const index of this.indexes.values()) index.clear();
    } else {
      for (const index of [...this.indexes.values()]) this.forget(index);
      for (const definition of this.incoming) this.add(definition);
      this.incoming = [];
      this.dictionaries.flush();
    }
    this.scans.start([...this.indexes.values()], true);
  };
}
