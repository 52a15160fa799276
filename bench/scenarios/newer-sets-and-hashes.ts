import { onMayflyAlone } from '../support/alone';
import { LARGE_KEY, LARGE_SIZE, named, rowsOn, SMALL_KEY, SMALL_SIZE } from '../support/collections';

const onSmall = rowsOn('SADD', SMALL_SIZE, '10 members');
const onLarge = rowsOn('SADD', LARGE_SIZE, '1M members');
const ANY_MEMBER = 'm:__rand_int__';
const FIELDS = ['id', 'name', 'email', 'city', 'plan'];
/** A batch goes out on any connection, so each starts with the fieldset. */
const PIPELINE = 64;

export const scenario = onMayflyAlone('Set and hash commands of Redis 8.10 and 8.12, pipeline 64', [
  onSmall('SUNIONCARD of two', ['SUNIONCARD', 2, SMALL_KEY, SMALL_KEY], 128_000),
  onSmall('SDIFFCARD of two', ['SDIFFCARD', 2, SMALL_KEY, SMALL_KEY], 128_000),
  onSmall('SADDEX', ['SADDEX', SMALL_KEY, 'EX', 3600, 'MEMBERS', 1, named(5)]),
  onSmall('STTL', ['STTL', SMALL_KEY, 'MEMBERS', 1, named(5)]),
  onLarge('SADDEX', ['SADDEX', LARGE_KEY, 'EX', 3600, 'MEMBERS', 1, ANY_MEMBER]),
  onLarge('SEXPIRE', ['SEXPIRE', LARGE_KEY, 3600, 'MEMBERS', 1, ANY_MEMBER]),
  {
    name: 'HIMPORT SET, 5 fields',
    data: {},
    requests: 192_000,
    command: (random, i) =>
      i % PIPELINE === 0
        ? ['HIMPORT', 'PREPARE', 'user', ...FIELDS]
        : [
            'HIMPORT',
            'SET',
            `user:${random.below(LARGE_SIZE)}`,
            'user',
            i,
            'Ana',
            'ana@example.com',
            'Iasi',
            'basic',
          ],
  },
]);
