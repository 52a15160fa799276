import { Duplex, Readable, Writable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadReply, encodeRequests, RespClient } from '../../src/resp/client';

/** A client whose peer sends these chunks, and then ends. */
function clientOf(...chunks) {
  const writable = new Writable({ write: (_chunk, _encoding, done) => done() });
  const readable = Readable.from(chunks.map((chunk) => Buffer.from(chunk, 'latin1')));
  return new RespClient(Duplex.from({ readable, writable }), 'the peer');
}

const cut = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
const bytes = fc.uint8Array({ maxLength: 40 }).map((it) => Buffer.from(it));

const { reply } = fc.letrec((tie) => ({
  reply: fc.oneof(
    { maxDepth: 3 },
    fc.constant(null),
    bytes,
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String),
    fc.array(tie('reply'), { maxLength: 4 }),
  ),
}));

function frame(value) {
  if (value === null) return '$-1\r\n';
  if (Array.isArray(value)) return `*${value.length}\r\n${value.map(frame).join('')}`;
  return typeof value === 'string' ? `:${value}\r\n` : `$${value.length}\r\n${value.toString('latin1')}\r\n`;
}

test('replies come whole and in order, however they are cut', async () => {
  const property = fc.asyncProperty(
    fc.array(reply),
    fc.integer({ min: 1, max: 200 }),
    async (replies, size) => {
      const client = clientOf(...cut(replies.map(frame).join(''), size));
      for (const expected of replies) expect(await client.readReply()).toEqual(expected);
      await expect(client.readReply()).rejects.toThrow('the peer closed the connection');
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('any bytes give replies and then an error', async () => {
  const piece = fc.constantFrom('*', '$', '+', '-', ':', '%', '1', '-1', '9999999999', 'x', '\r\n', '\n');
  const property = fc.asyncProperty(
    fc.array(piece),
    fc.constantFrom('readReply', 'readStatus'),
    async (pieces, read) => {
      const client = clientOf(...pieces);
      const readAll = async () => {
        for (let i = 0; i <= pieces.length; i++) await client[read]();
      };
      await expect(readAll()).rejects.toThrow(/the peer/);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

test('the replies before a bad one are given first', async () => {
  const client = clientOf('+OK\r\n-ERR no\r\nHTTP/1.1\r\n');
  expect([String(await client.readReply()), (await client.readReply()).message]).toEqual(['OK', 'ERR no']);
  await expect(client.readReply()).rejects.toBeInstanceOf(BadReply);
});

test('a reply past its limit is refused', async () => {
  await expect(clientOf('$100000\r\n', 'x'.repeat(2000)).readReply(1000)).rejects.toThrow('too long');
});

test('a status leaves what follows it, which need not be RESP', async () => {
  const client = clientOf('\n\n+FULL', 'RESYNC\r\n$3\r\nabcdef');
  expect([await client.readStatus(), await client.readLine()]).toEqual(['FULLRESYNC', '$3']);
  expect([String(await client.read(3)), String(await client.read())]).toEqual(['abc', 'def']);
});

test('words are counted in bytes', () => {
  const encoded = encodeRequests([['é', 7], [Buffer.from([0xff])]]);
  expect(encoded.toString('latin1')).toBe('*2\r\n$2\r\n\xc3\xa9\r\n$1\r\n7\r\n*1\r\n$1\r\n\xff\r\n');
});
