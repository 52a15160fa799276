import { cases, error } from '../support/cases';

cases('strings', {
  'integers are exact to 64 bits': [
    ['SET n 9007199254740992'],
    ['INCR n', 9007199254740993n],
    ['DECRBY n 9007199254740994', -1],
    ['SET n 9223372036854775807'],
    ['INCR n', error('would overflow')],
    ['DECRBY n -9223372036854775808', error('decrement would overflow')],
    ['SET n 007'],
    ['INCR n', error('not an integer')],
  ],
  'decimals add without binary noise': [
    ['INCRBYFLOAT x 0.1', '0.1'],
    ['INCRBYFLOAT x 0.2', '0.3'],
    ['INCRBYFLOAT x -0.3', '0'],
    ['INCRBYFLOAT x 5e3', '5000'],
    ['INCRBYFLOAT x 1e5000', error('not a valid float')],
    ['INCRBYFLOAT x inf', error('NaN or Infinity')],
  ],
  'padding is zero bytes, whatever the memory held before': [
    [`SET k ${'s'.repeat(40)}`],
    ['DEL k'],
    ['SETRANGE k 39 x', 40],
    ['GET k', `${'\0'.repeat(39)}x`],
    [`SET k ${'s'.repeat(3000)}`],
    ['DEL k'],
    ['SETRANGE k 2999 x', 3000],
    ['GET k', `${'\0'.repeat(2999)}x`],
  ],
  'a far offset is refused': [
    ['SETRANGE k 536870912 x', error('exceeds maximum allowed size')],
    ['EXISTS k', 0],
  ],
  'encodings have the names of those in Redis': [
    ['MSET n 12 short abc'],
    ['OBJECT ENCODING n', 'int'],
    ['OBJECT ENCODING short', 'embstr'],
    ['APPEND short d'],
    ['OBJECT ENCODING short', 'raw'],
  ],
});
