// What DUMP gives and RESTORE takes: serialised data, then the format's version and a checksum of both.

import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import type { Database } from '../database';
import type { Entry } from '../entries/entry';
import { Crc64 } from './crc64';
import { CHECKSUM_BYTES, ensure, finish, Opcode, RdbError } from './format';
import { skipKeyMetadata } from './module-extras';
import { RdbReader } from './reader';
import { Survey } from './survey';
import { type Incoming, readValue, writeValue } from './values';
import { type Audience, Format, isReadableVersion, isValkeyVersion, MAYFLY } from './versions';
import { RdbWriter } from './writer';

const VERSION_BYTES = 2;

const BAD_SEAL = new ReplyError('ERR DUMP payload version or checksum are wrong');
const BAD_DATA = new ReplyError('ERR Bad data format');

function seal(out: RdbWriter, version: Format): Buffer {
  out.byte(version);
  out.byte(0);
  const chunks = out.take();
  const crc = new Crc64();
  for (const chunk of chunks) crc.update(chunk);
  return Buffer.concat([...chunks, crc.digest()]);
}

/** The version that a payload states, or 0 if it is too short to. */
export function versionOf(payload: Slice): number {
  const at = payload.length - CHECKSUM_BYTES - VERSION_BYTES;
  return at < 0 ? 0 : payload.block.getUint16(payload.start + at, true);
}

/** A checksum of zero says that the writer made none. */
function unseal(payload: Slice): RdbReader {
  const bytes = payload.view();
  const checksumAt = bytes.length - CHECKSUM_BYTES;
  if (checksumAt < VERSION_BYTES) throw BAD_SEAL;
  const input = new RdbReader(bytes.subarray(0, checksumAt - VERSION_BYTES));
  input.version = versionOf(payload);
  const stated = bytes.subarray(checksumAt);
  const isIntact =
    !stated.some(Boolean) || stated.equals(new Crc64().update(bytes.subarray(0, checksumAt)).digest());
  if (!isReadableVersion(input.version) || !isIntact) throw BAD_SEAL;
  return input;
}

function readObjectType(input: RdbReader): number {
  const type = input.byte();
  if (type !== Opcode.KeyMetadata || isValkeyVersion(input.version)) return type;
  skipKeyMetadata(input);
  return input.byte();
}

/** For the first of the audiences that can read the value. Throws an `UnreadableError` if none can. */
export function dumpValue(
  entry: Entry,
  compresses: boolean,
  audiences: readonly Audience[] = [MAYFLY],
  omitsTies = false,
): Buffer {
  const survey = new Survey(audiences.map((audience) => ({ audience, version: Format.Common })));
  survey.noteValue(entry);
  const { audience, version } = survey.best();
  const out = new RdbWriter(compresses, isValkeyVersion(audience.newest));
  out.omitsTies = omitsTies;
  finish(writeValue(out, entry, audience));
  return seal(out, version);
}

/** Builds the value aside, for `db.adopt`. A damaged payload throws a `ReplyError` and leaves nothing behind. */
export function restoreValue(payload: Slice, { table, keyspace }: Database, key: Slice): Entry {
  const input = unseal(payload);
  let incoming: Incoming | undefined;
  try {
    incoming = readValue(input, readObjectType(input), table, key, keyspace.access.fresh << 8);
    finish(incoming.steps);
    ensure(!keyspace.types.open(incoming.entry).isSpent, 'the value is empty');
    return incoming.entry;
  } catch (error) {
    if (incoming) table.remove(incoming.entry);
    throw error instanceof RdbError ? BAD_DATA : error;
  }
}

/** The payload of FUNCTION DUMP. Sources are byte strings. */
export function dumpLibraries(sources: readonly string[]): Buffer {
  const out = new RdbWriter(true);
  writeLibraries(out, sources);
  return seal(out, Format.Common);
}

export function writeLibraries(out: RdbWriter, sources: readonly string[]): void {
  for (const source of sources) {
    out.byte(Opcode.Function);
    out.text(source);
  }
}

/** The sources in a payload of FUNCTION DUMP. Throws a `ReplyError`. */
export function restoreLibraries(payload: Slice): string[] {
  const input = unseal(payload);
  const sources: string[] = [];
  try {
    while (input.remaining > 0) {
      const opcode = input.byte();
      if (opcode === Opcode.PrereleaseFunction)
        throw new ReplyError('ERR Pre-GA function format not supported');
      if (opcode !== Opcode.Function) throw new ReplyError('ERR given type is not a function');
      sources.push(input.string().toString());
    }
  } catch (error) {
    throw error instanceof RdbError ? new ReplyError('ERR Failed loading library payload') : error;
  }
  return sources;
}
