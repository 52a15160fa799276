import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Block } from '../../src/base/bytes/block';
import { quote, splitWords } from '../../src/base/bytes/quoting';
import { Args } from '../../src/resp/args';
import { INCOMPLETE, ProtocolError, RequestDecoder } from '../../src/resp/decoder';
import { encode } from '../support/wire';

const byteString = fc
  .uint8Array({ maxLength: 130, size: 'max' })
  .map((bytes) => Buffer.from(bytes).toString('latin1'));
const request = fc.array(byteString, { minLength: 1, maxLength: 12 });

/** Decodes bytes that arrive `step` at a time, with other bytes lying beyond what has arrived. */
function decodeAll(bytes, step) {
  const block = new Block(Buffer.alloc(bytes.length + 8, '9\r\n'));
  const [decoder, args, results] = [new RequestDecoder(), new Args(), []];
  try {
    for (let start = 0, end = 0; end < bytes.length; ) {
      end += bytes.copy(block.bytes, end, end, end + step);
      while (start < end) {
        const next = decoder.decode(block, start, end, args);
        if (next === INCOMPLETE) break;
        if (next <= start || next > end) throw new RangeError(`The frame at ${start} ends at ${next}`);
        results.push(args.range(0).map(String));
        start = next;
      }
    }
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    results.push(error.message);
  }
  return results;
}

test('requests decode to what was sent, however they are split', () => {
  const property = fc.property(
    fc.array(request, { maxLength: 4 }),
    fc.integer({ min: 1, max: 200 }),
    (sent, step) => {
      expect(decodeAll(Buffer.concat(sent.map(encode)), step)).toEqual(sent);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any bytes give requests or a protocol error, the same however they are split', () => {
  const piece = fc.constantFrom(
    '*',
    '$',
    '\r\n',
    '\r',
    '\n',
    '-',
    '0',
    '1',
    '2',
    '12',
    '9999999999',
    'a',
    ' ',
    '"',
    "'",
    '\\',
    '*1\r\n',
    '*2\r\n',
    '$1\r\n',
  );
  const property = fc.property(
    fc.array(piece, { maxLength: 30, size: 'max' }),
    fc.integer({ min: 1, max: 5 }),
    (pieces, step) => {
      const bytes = Buffer.from(pieces.join(''));
      expect(decodeAll(bytes, step)).toEqual(decodeAll(bytes, bytes.length));
    },
  );
  fc.assert(property, { seed: 2, numRuns: Number(process.env.MAYFLY_FUZZ_RUNS ?? 5000) });
});

test('quoted words read back as they were', () => {
  const property = fc.property(request, (words) => {
    expect(splitWords(words.map(quote).join(' '))).toEqual(words);
  });
  fc.assert(property, { seed: 3 });
});
