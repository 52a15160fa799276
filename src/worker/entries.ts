// From the stream's entries to expiries.

import type { Expiry, KeyExpiry } from './api';

const FIELD_PREFIX = 'field:';

export interface StreamEntry {
  readonly id: string;
  /** All but a whole hash's fields, by name. */
  readonly words: ReadonlyMap<string, Buffer>;
  readonly fields: readonly [name: Buffer, value: Buffer][];
  /** From 1. An entry that stands alone is piece 1 of 1. */
  readonly piece: number;
  readonly pieces: number;
}

/** Takes a list of entries as XRANGE replies it. */
export function parseEntries(reply: unknown): StreamEntry[] {
  return (reply as [Buffer, Buffer[]][]).map(([id, flat]) => {
    const words = new Map<string, Buffer>();
    const fields: [Buffer, Buffer][] = [];
    for (let i = 0; i < flat.length; i += 2) {
      const name = flat[i].toString('latin1');
      if (name.startsWith(FIELD_PREFIX)) fields.push([flat[i].subarray(FIELD_PREFIX.length), flat[i + 1]]);
      else words.set(name, flat[i + 1]);
    }
    const [piece, pieces] = ['piece', 'pieces'].map((name) => Number(words.get(name) ?? 1));
    return { id: String(id), words, fields, piece, pieces };
  });
}

/** XREADGROUP's reply for one stream is a list of pairs in RESP2, and a map in RESP3, which clients may flatten. */
export function entriesRead(reply: unknown): StreamEntry[] {
  if (reply === null) return [];
  const values: unknown[] = reply instanceof Map ? [...reply.values()] : Object.values(reply as object);
  const isPairs = Array.isArray(reply) && reply.length === 1;
  return parseEntries(isPairs ? reply[0][1] : values.at(-1));
}

/** Of an entry and those before it, newest first: the ones that are its pieces, in order. */
export function piecesAmong(last: StreamEntry, newestFirst: readonly StreamEntry[]): StreamEntry[] {
  const isPiece = ({ piece, pieces }: StreamEntry, age: number): boolean =>
    pieces === last.pieces && piece === last.piece - age;
  const pieces = newestFirst[0]?.id === last.id ? newestFirst.filter(isPiece) : [last];
  return pieces.reverse();
}

/** If pieces have been trimmed away, the content is left out. */
export function toExpiry<Text>(
  pieces: readonly StreamEntry[],
  decode: (bytes: Buffer) => Text,
): Expiry<Text> {
  const last = pieces[pieces.length - 1];
  const { id, words } = last;
  const [key, type, deadline, field, member] = ['key', 'type', 'deadline', 'field', 'member'].map((it) =>
    words.get(it),
  );
  if (!key || !type || !deadline) throw new Error(`Entry ${id} is not one that the expiry stream wrote`);
  const common = { id, key: decode(key), type: String(type), deadline: Number(deadline) };
  const content =
    pieces.length === last.pieces ? contentOf(pieces, decode) : { omitted: contentNameOf(last) };
  if (field) return { kind: 'field', ...common, field: decode(field), ...content };
  if (!member) return { kind: 'key', ...common, ...content };
  const { value, ...rest } = content;
  const score = value === undefined ? {} : { score: Number(String(value).replace('inf', 'Infinity')) };
  return { kind: 'member', ...common, member: decode(member), ...score, ...rest };
}

type Content<Text> = Pick<KeyExpiry<Text>, 'value' | 'fields' | 'dump' | 'omitted'>;

function contentOf<Text>(pieces: readonly StreamEntry[], decode: (bytes: Buffer) => Text): Content<Text> {
  const omitted = pieces[0].words.get('omitted');
  if (omitted) return { omitted: String(omitted) as Content<Text>['omitted'] };
  const name = contentNameOf(pieces[0]);
  if (name === undefined) return {};
  if (name === 'fields') {
    const pairs = pieces.flatMap(({ fields }) => fields);
    return { fields: new Map(pairs.map(([field, value]) => [decode(field), decode(value)])) };
  }
  const bytes = Buffer.concat(
    pieces.map(({ words }) => (words.get(name) ?? words.get(`${name}-part`)) as Buffer),
  );
  return name === 'dump' ? { dump: bytes } : { value: decode(bytes) };
}

function contentNameOf({ words, fields }: StreamEntry): Content<never>['omitted'] {
  if (fields.length > 0) return 'fields';
  return (['value', 'dump'] as const).find((name) => words.has(name) || words.has(`${name}-part`));
}
