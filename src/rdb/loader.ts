import type { Int64 } from '../base/int64';
import { KeyTable } from '../keyspace/key-table';
import type { Keyspace } from '../keyspace/keyspace';
import { NO_DEADLINE } from '../memory/deadline-heap';
import type { Entry } from '../values/entry';
import { TIMED } from '../values/entry-layout';
import { openValue } from '../values/types';
import {
  CHECKSUM_BYTES,
  ensure,
  FIRST_VERSION_WITH_CHECKSUM,
  type ObjectType,
  Opcode,
  RDB_VERSION,
  RdbError,
  SIGNATURE,
  STEP_ELEMENTS,
  type Steps,
  VALKEY_VERSION,
} from './format';
import type { RdbReader } from './reader';
import { type Incoming, readValue, refuseModule } from './values';

const NOT_GIVEN = -1;
const SLOT_INFO_LENGTHS = 3;

/** What a snapshot holds, in tables that no database has yet. */
export class Dataset {
  readonly tables = new Map<number, KeyTable>();
  /** Names and values are byte strings. */
  readonly aux = new Map<string, string>();
  readonly libraries: string[] = [];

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
  private table: KeyTable | undefined;
  private incoming: Incoming | undefined;
  // What the records before a key have said about it.
  private deadline: Int64 = NO_DEADLINE;
  private idleSeconds = NOT_GIVEN;
  private frequency = NOT_GIVEN;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly input: RdbReader,
    private readonly checksums: boolean,
  ) {}

  /** Throws an `RdbError`. If the steps throw or are ended early, all that they loaded is freed. */
  *load(): Steps {
    let isWhole = false;
    try {
      this.readSignature();
      while (this.readRecords()) {
        if (this.incoming?.steps) yield* this.incoming.steps;
        if (this.incoming) this.endCollection(this.incoming.entry);
        yield;
      }
      this.readChecksum();
      isWhole = true;
    } catch (error) {
      if (error instanceof RdbError) error.offset = this.input.offset;
      throw error;
    } finally {
      if (this.incoming) this.table?.remove(this.incoming.entry);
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
    const signature = input.raw(Math.min(SIGNATURE.length, input.remaining)).toString();
    const [, redis, valkey] = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(signature) ?? [];
    ensure(redis ?? valkey, 'it does not start as an RDB file does');
    input.version = Number(redis ?? valkey);
    ensure(
      redis ? input.version >= 1 && input.version <= RDB_VERSION : input.version === VALKEY_VERSION,
      `its RDB version is ${input.version}, and Mayfly reads 1 to ${RDB_VERSION} and Valkey's ${VALKEY_VERSION}`,
    );
  }

  /** Reads a step's worth, or up to a value that has steps of its own. Returns false at the end. */
  private readRecords(): boolean {
    for (let count = 0; count < STEP_ELEMENTS && !this.incoming; count++) {
      const type = this.input.byte();
      if (type === Opcode.End) return false;
      if (type >= Opcode.SlotInfo) this.readRecord(type);
      else this.readKey(type);
    }
    return true;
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
        throw refuseModule(input);
      default:
        throw new RdbError("it holds functions in the format of Redis 7.0's release candidates");
    }
  }

  private select(id: number): KeyTable {
    const { databaseCount, storage } = this.keyspace;
    ensure(id < databaseCount, `it uses database ${id}, and the 'databases' setting is ${databaseCount}`);
    this.table = this.dataset.tables.get(id) ?? new KeyTable(storage);
    this.dataset.tables.set(id, this.table);
    return this.table;
  }

  private readKey(type: ObjectType): void {
    const { input } = this;
    const table = this.table ?? this.select(0);
    const key = input.string();
    ensure(!table.find(key), 'it has the same key twice');
    const head = (this.keyspace.access.fresh << 8) | (this.deadline === NO_DEADLINE ? 0 : TIMED);
    const incoming = readValue(input, type, table, key, head);
    if (incoming.steps) this.incoming = incoming;
    else this.insert(table, incoming.entry);
  }

  /** Old versions of Redis could save an empty collection, which is dropped. */
  private endCollection(entry: Entry): void {
    const table = entry.owner as KeyTable;
    this.incoming = undefined;
    this.insert(table, entry);
    if (openValue(entry).isSpent) table.remove(entry);
  }

  private insert(table: KeyTable, entry: Entry): void {
    const { access } = this.keyspace;
    table.insert(entry);
    if (this.deadline < 0) this.deadline = 0;
    if (this.deadline !== NO_DEADLINE) table.setDeadline(entry, this.deadline);
    if (this.idleSeconds !== NOT_GIVEN) access.setIdleSeconds(entry, this.idleSeconds);
    if (this.frequency !== NOT_GIVEN) access.setFrequency(entry, this.frequency);
    this.deadline = NO_DEADLINE;
    this.idleSeconds = this.frequency = NOT_GIVEN;
  }

  /** A checksum of zero says that the writer made none. */
  private readChecksum(): void {
    const { input } = this;
    if (input.version < FIRST_VERSION_WITH_CHECKSUM) return;
    const actual = input.checksum();
    const stated = input.raw(CHECKSUM_BYTES).view();
    ensure(!this.checksums || stated.equals(actual) || !stated.some(Boolean), 'its checksum is wrong');
  }
}
