import type { Int64 } from '../../base/numbers/int64';
import { MAYFLY_VERSION, REDIS_VERSION } from '../../base/version';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Database } from '../database';
import type { Entry } from '../entries/entry';
import type { KeyTable } from '../key-table';
import type { Keyspace } from '../keyspace';
import { BatchScanner } from './batch';
import { Crc64 } from './crc64';
import { CHECKSUM_BYTES, Opcode, SIGNATURE_BYTES, type Steps } from './format';
import { type AuxRecord, writeAuxRecord } from './module-extras';
import { writeLibraries } from './payload';
import { needsSurvey, Survey } from './survey';
import { writeValue } from './values';
import { type Audience, Format, isValkeyVersion } from './versions';
import { CHUNK_BYTES, RdbWriter } from './writer';

const NO_DATABASE = -1;
/** Until V8 has compiled the checksum, this much takes it most of a millisecond. */
const CHECKSUM_STEP_BYTES = 32 * 1024;

/** Named facts about a snapshot, as byte strings. A reader ignores those that it does not know. */
export type AuxFields = Readonly<Record<string, string | number>>;

export interface SnapshotOptions {
  /** It is written for the first of these that can read it all. */
  readonly audiences: readonly Audience[];
  readonly aux: AuxFields;
  /** The sources of the function libraries. */
  readonly libraries: readonly string[];
  readonly auxRecords?: readonly AuxRecord[];
  readonly compresses: boolean;
  readonly checksums: boolean;
  /** Whether to keep how long ago, or how often, each key was used. */
  readonly keepsUse: boolean;
}

/** Writes keys of any databases, in any order. */
export class RecordWriter {
  readonly out: RdbWriter;
  private selected = NO_DATABASE;

  constructor(
    protected readonly keyspace: Keyspace,
    protected readonly options: SnapshotOptions,
    readonly audience: Audience,
  ) {
    this.out = new RdbWriter(options.compresses, isValkeyVersion(audience.newest));
  }

  /** What is left to do comes back as steps, and nothing else may be written until they are done. */
  key(
    databaseId: number,
    entry: Entry,
    deadline: Int64 = (entry.owner as KeyTable).exactDeadlineOf(entry),
    isBlessed: boolean = (entry.owner as KeyTable).isBlessed(entry),
  ): Steps | undefined {
    const { out } = this;
    this.select(databaseId);
    if (deadline !== NO_DEADLINE) {
      out.byte(Opcode.DeadlineMs);
      out.int64(deadline);
    }
    if (this.options.keepsUse) this.writeUse(entry);
    if (isBlessed) out.byte(Opcode.NoEviction);
    return writeValue(out, entry, this.audience, entry.key);
  }

  append(other: RecordWriter): void {
    if (other.out.size === 0) return;
    this.out.append(other.out);
    this.selected = other.selected;
    other.selected = NO_DATABASE;
  }

  protected select(databaseId: number): void {
    if (databaseId === this.selected) return;
    this.selected = databaseId;
    this.out.byte(Opcode.SelectDatabase);
    this.out.length(databaseId);
  }

  private writeUse(entry: Entry): void {
    const { access } = this.keyspace;
    this.out.byte(access.tracksFrequency ? Opcode.Frequency : Opcode.Idle);
    if (access.tracksFrequency) this.out.byte(access.frequency(entry));
    else this.out.length(access.idleSeconds(entry));
  }
}

/**
 * A whole snapshot: the header from the moment that it is made, the keys that it is given, and a checksum. It gives
 * out nothing until `sign` has put the version in front.
 */
export class SnapshotWriter extends RecordWriter {
  version: Format = Format.Common;
  private isSigned = false;
  private readonly crc = new Crc64();
  /** The chunks that are ready, the next one last, and how much of that one is in the checksum. */
  private taken: Buffer[] = [];
  private checkedBytes = 0;
  private isEnded = false;
  private isSealed = false;

  constructor(keyspace: Keyspace, options: SnapshotOptions, audience: Audience) {
    super(keyspace, options, audience);
    const { out } = this;
    const aux = {
      'redis-ver': REDIS_VERSION,
      'mayfly-ver': MAYFLY_VERSION,
      ctime: Math.floor(keyspace.now / 1000),
      ...options.aux,
    };
    for (const [name, value] of Object.entries(aux)) {
      out.byte(Opcode.Aux);
      out.text(name);
      out.text(String(value));
    }
    for (const record of options.auxRecords ?? []) writeAuxRecord(out, record);
    writeLibraries(out, options.libraries);
    for (const { id, table } of keyspace.databases) {
      if (table.size === 0) continue;
      this.select(id);
      out.byte(Opcode.ResizeDatabase);
      out.length(table.size);
      out.length(table.timedKeys);
    }
  }

  sign(): void {
    const name = isValkeyVersion(this.version) ? 'VALKEY' : 'REDIS';
    this.taken = [Buffer.from(name + String(this.version).padStart(SIGNATURE_BYTES - name.length, '0'))];
    this.isSigned = true;
  }

  end(): void {
    this.out.byte(Opcode.End);
    this.isEnded = true;
  }

  /** Does a little of the work of `nextChunk` ahead of it, and returns whether there was any. */
  prepareChunk(): boolean {
    if (this.isSigned && this.taken.length === 0 && (this.isEnded || this.out.size >= CHUNK_BYTES)) {
      this.taken = this.out.take().reverse();
    }
    const chunk = this.taken.at(-1);
    if (!chunk || !this.options.checksums || this.checkedBytes >= chunk.length) return false;
    this.crc.update(chunk.subarray(this.checkedBytes, this.checkedBytes + CHECKSUM_STEP_BYTES));
    this.checkedBytes += CHECKSUM_STEP_BYTES;
    return true;
  }

  /** The next piece of the file, once enough is written. After `end`, undefined means that there is no more. */
  nextChunk(): Buffer | undefined {
    while (this.prepareChunk());
    const chunk = this.taken.pop();
    this.checkedBytes = 0;
    if (chunk || !this.isEnded || this.isSealed) return chunk;
    this.isSealed = true;
    return this.options.checksums ? this.crc.digest() : Buffer.alloc(CHECKSUM_BYTES);
  }
}

export function startSurvey(keyspace: Keyspace, options: SnapshotOptions): Survey<SnapshotWriter> {
  const survey = new Survey(
    options.audiences.map((audience) => new SnapshotWriter(keyspace, options, audience)),
  );
  for (const record of options.auxRecords ?? []) survey.noteAuxRecord(record);
  return survey;
}

function forEachEntry(
  databases: readonly Database[],
  visit: (entry: Entry, databaseId: number) => void,
): void {
  const scanner = new BatchScanner();
  for (const { id, table } of databases) {
    do for (const handle of scanner.scan(table, scanner.next)) visit(table.open(handle), id);
    while (scanner.next !== 0);
  }
}

/** Writes a snapshot in one go. It changes nothing, so a `LiveSnapshot` may be under way. */
export function writeSnapshot(
  keyspace: Keyspace,
  options: SnapshotOptions,
  emit: (chunk: Buffer) => void,
): void {
  const survey = startSurvey(keyspace, options);
  const doubtful = keyspace.databases.filter(({ table }) => needsSurvey(table));
  forEachEntry(doubtful, (entry) => survey.note(entry));
  const writer = survey.best();
  writer.sign();
  const drain = (): void => {
    for (let chunk = writer.nextChunk(); chunk; chunk = writer.nextChunk()) emit(chunk);
  };
  forEachEntry(keyspace.databases, (entry, databaseId) => {
    const steps = writer.key(databaseId, entry);
    do drain();
    while (steps && !steps.next().done);
  });
  writer.end();
  drain();
}
