import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../entries/entry';
import { TIMED } from '../entries/entry-layout';
import { type KeyTable, tableOf } from '../key-table';
import type { Keyspace } from '../keyspace';
import {
  CHECKSUM_BYTES,
  ensure,
  FIRST_VERSION_WITH_CHECKSUM,
  Opcode,
  RdbError,
  SIGNATURE_BYTES,
  SLOT_IMPORT_OPCODE,
  type Steps,
} from './format';
import { readAuxRecord, skipKeyMetadata } from './module-extras';
import type { ModuleReader } from './module-records';
import type { RdbReader } from './reader';
import { type Incoming, readValue } from './values';
import { Format, isReadableVersion, isValkeyVersion, NEWEST_REDIS, NEWEST_VALKEY } from './versions';

const BATCH_KEYS = 128;
const STEP_BYTES = 16 * 1024;
const NOT_GIVEN = -1;
const SLOT_INFO_LENGTHS = 3;

/** What a snapshot holds, in tables that no database has yet. */
export class Dataset {
  readonly tables = new Map<number, KeyTable>();
  /** Names and values are byte strings. */
  readonly aux = new Map<string, string>();
  readonly libraries: string[] = [];
  /** By the name of its type, each record of a module's own that is not blank. */
  readonly auxRecords = new Map<string, ModuleReader>();
  /** The classes of modules' key metadata that were left out, as their modules allow. */
  readonly ignoredMetadata = new Set<string>();

  get keyCount(): number {
    return [...this.tables.values()].reduce((sum, table) => sum + table.size, 0);
  }

  /** Frees the tables that are still here. */
  discard(): void {
    for (const table of this.tables.values()) table.release();
    this.tables.clear();
  }
}

/** Reads one snapshot, and leaves the input just behind it. Deadlines that have passed are kept. */
export class RdbLoader {
  readonly dataset: Dataset = new Dataset();
  private readonly prefetcher: Prefetcher;
  private table: KeyTable | undefined;
  /** Whole entries that wait to be indexed. */
  private staged: Entry[] = [];
  private incoming: Incoming | undefined;
  // What the records before a key have said about it.
  private deadline: Int64 = NO_DEADLINE;
  private idleSeconds = NOT_GIVEN;
  private frequency = NOT_GIVEN;
  private isBlessed = false;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly input: RdbReader,
    private readonly checksums: boolean,
    private readonly knowsAuxType: (name: string) => boolean = () => false,
  ) {
    this.prefetcher = keyspace.storage.prefetcher;
  }

  /** Throws an `RdbError`. If the steps throw or are ended early, all that they loaded is freed. */
  *load(): Steps {
    let isWhole = false;
    try {
      this.readSignature();
      for (let hasMore = true; hasMore; ) {
        hasMore = this.readRecords();
        this.insertStaged();
        if (this.incoming?.steps) {
          yield* this.incoming.steps;
          this.endValue(this.incoming.entry);
        }
        yield;
      }
      this.readChecksum();
      isWhole = true;
    } catch (error) {
      if (error instanceof RdbError) error.offset = this.input.offset;
      throw error;
    } finally {
      if (this.incoming) this.staged.push(this.incoming.entry);
      for (const entry of this.staged) if (!entry.indexed) tableOf(entry).remove(entry);
      if (!isWhole) this.dataset.discard();
    }
  }

  /** Reads no further than the aux fields at the start. */
  readAux(): ReadonlyMap<string, string> {
    this.readSignature();
    while (this.input.byte() === Opcode.Aux) this.readRecord(Opcode.Aux);
    return this.dataset.aux;
  }

  private readSignature(): void {
    const { input } = this;
    const signature = input.raw(Math.min(SIGNATURE_BYTES, input.remaining)).toString();
    const [, redis, valkey] = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(signature) ?? [];
    ensure(redis ?? valkey, 'it does not start as an RDB file does');
    input.version = Number(redis ?? valkey);
    ensure(
      input.version >= 1 && isReadableVersion(input.version) && isValkeyVersion(input.version) === !redis,
      `its RDB version is ${input.version}, and Mayfly reads 1 to ${NEWEST_REDIS} and Valkey's ${Format.Valkey9_0} to ${NEWEST_VALKEY}`,
    );
  }

  /** Reads a step's worth, or up to a value that needs more steps. Returns false at the end. */
  private readRecords(): boolean {
    const stopAt = this.input.offset + STEP_BYTES;
    while (this.staged.length < BATCH_KEYS && this.input.offset < stopAt && !this.incoming) {
      const type = this.input.byte();
      if (type === Opcode.End) return false;
      if (this.isOpcode(type)) this.readRecord(type);
      else this.readKey(type);
    }
    return true;
  }

  private isOpcode(type: number): boolean {
    if (!isValkeyVersion(this.input.version)) return type >= Opcode.NoEviction;
    ensure(
      type !== SLOT_IMPORT_OPCODE,
      'it was saved while slots were being imported, so some keys may be partial copies',
    );
    return type >= Opcode.SlotInfo;
  }

  private readRecord(opcode: Opcode): void {
    const { input, dataset } = this;
    switch (opcode) {
      case Opcode.DeadlineMs:
        this.deadline = input.int64();
        break;
      case Opcode.DeadlineSeconds:
        this.deadline = input.int32() * 1000;
        break;
      case Opcode.Idle:
        this.idleSeconds = input.length();
        break;
      case Opcode.Frequency:
        this.frequency = input.byte();
        break;
      case Opcode.SelectDatabase:
        this.select(input.length());
        break;
      case Opcode.Aux:
        dataset.aux.set(input.string().toString(), input.string().toString());
        break;
      case Opcode.Function:
        dataset.libraries.push(input.string().toString());
        break;
      // These give sizes in advance, which the index has no need of.
      case Opcode.ResizeDatabase:
        input.length();
        input.length();
        break;
      case Opcode.SlotInfo:
        for (let i = 0; i < SLOT_INFO_LENGTHS; i++) input.length();
        break;
      case Opcode.ModuleAux:
        this.readModuleAux();
        break;
      case Opcode.KeyMetadata:
        for (const name of skipKeyMetadata(input)) dataset.ignoredMetadata.add(name);
        break;
      case Opcode.HashTemplate:
        this.readTemplate();
        break;
      case Opcode.NoEviction:
        this.isBlessed = true;
        break;
      default:
        throw new RdbError("it holds functions in the format of Redis 7.0's release candidates");
    }
  }

  private readModuleAux(): void {
    const { auxRecords } = this.dataset;
    const record = readAuxRecord(this.input, this.knowsAuxType);
    if (!record) return;
    ensure(!auxRecords.has(record.type.name), `it has two records of the module type '${record.type.name}'`);
    auxRecords.set(record.type.name, record);
  }

  private readTemplate(): void {
    const { input } = this;
    const id = input.length();
    ensure(!input.templates.has(id), 'it has the same hash template twice');
    // Copies, so that a few names do not keep a whole window of the file in memory.
    input.templates.set(
      id,
      input.strings().map((name) => name.copy()),
    );
  }

  private select(id: number): KeyTable {
    const { databaseCount } = this.keyspace;
    ensure(id < databaseCount, `it uses database ${id}, and the 'databases' setting is ${databaseCount}`);
    this.table = this.dataset.tables.get(id) ?? this.keyspace.createTable();
    this.dataset.tables.set(id, this.table);
    return this.table;
  }

  private readKey(type: number): void {
    const { input } = this;
    const table = this.table ?? this.select(0);
    const key = input.string();
    const head = (this.keyspace.access.fresh << 8) | (this.deadline === NO_DEADLINE ? 0 : TIMED);
    const incoming = readValue(input, type, table, key, head);
    if (!incoming.steps) return this.stage(incoming.entry);
    this.incoming = incoming;
    if (incoming.steps.next().done) this.endValue(incoming.entry);
  }

  /** Old versions of Redis could save an empty collection, which is dropped. */
  private endValue(entry: Entry): void {
    this.stage(entry);
    this.incoming = undefined;
    if (this.keyspace.types.open(entry).isSpent) tableOf(entry).remove(this.staged.pop() as Entry);
  }

  private insertStaged(): void {
    const { staged, prefetcher } = this;
    const { hasher } = this.keyspace.storage;
    for (const entry of staged) tableOf(entry).index.prefetch(hasher.of(entry.key), prefetcher);
    prefetcher.run();
    for (const entry of staged) {
      ensure(!tableOf(entry).find(entry.key), 'it has the same key twice');
      tableOf(entry).insert(entry);
    }
    this.staged = [];
  }

  private stage(entry: Entry): void {
    const { access } = this.keyspace;
    if (this.deadline < 0) this.deadline = 0;
    if (this.deadline !== NO_DEADLINE) tableOf(entry).setDeadline(entry, this.deadline);
    if (this.idleSeconds !== NOT_GIVEN) access.setIdleSeconds(entry, this.idleSeconds);
    if (this.frequency !== NOT_GIVEN) access.setFrequency(entry, this.frequency);
    if (this.isBlessed) tableOf(entry).setBlessed(entry, true);
    this.isBlessed = false;
    this.deadline = NO_DEADLINE;
    this.idleSeconds = this.frequency = NOT_GIVEN;
    this.staged.push(entry);
  }

  /** A checksum of zero says that the writer made none. */
  private readChecksum(): void {
    const { input } = this;
    if (input.version < FIRST_VERSION_WITH_CHECKSUM) return;
    const actual = input.checksum();
    const stated = input.raw(CHECKSUM_BYTES).view();
    ensure(
      !this.checksums || stated.equals(actual) || !stated.some(Boolean),
      'its checksum is wrong (CRC error)',
    );
  }
}
