// The writes behind the files in `released`. What a release has stored cannot change, so neither can these.

const YEAR_2100_MS = 4_102_444_800_000;
/** One element this long takes a collection out of its packed form. */
const LONG = 'long '.repeat(2000);

const names = (count) => Array.from({ length: count }, (_, i) => `m${i}`);

function collections(size, members) {
  const deadlineOf = (field, ms) => ['HPEXPIREAT', `timed-hash:${size}`, ms, 'FIELDS', 1, field];
  const pairs = members.flatMap((member, i) => [member, i]);
  return [
    ['RPUSH', `list:${size}`, ...members],
    ['SADD', `set:${size}`, ...members],
    ['ZADD', `zset:${size}`, ...members.flatMap((member, i) => [['-inf', 0.1, 7, 1e300][i % 4], member])],
    ['HSET', `hash:${size}`, ...pairs],
    ['HSET', `timed-hash:${size}`, ...pairs],
    deadlineOf(members[0], YEAR_2100_MS + 1),
    deadlineOf(members[1], YEAR_2100_MS + 2),
    ['PEXPIREAT', `timed-hash:${size}`, YEAR_2100_MS + 3],
  ];
}

function stream(key, count) {
  return [
    ...names(count).map((name, i) => ['XADD', key, `${i + 1}-1`, i % 3 ? 'f' : name, i]),
    ['XGROUP', 'CREATE', key, 'readers', 0],
    ['XGROUP', 'CREATE', key, 'late', '$'],
    ['XGROUP', 'CREATECONSUMER', key, 'late', 'idle'],
    ['XREADGROUP', 'GROUP', 'readers', 'first', 'COUNT', 3, 'STREAMS', key, '>'],
    ['XREADGROUP', 'GROUP', 'readers', 'second', 'COUNT', 2, 'STREAMS', key, '>'],
    ['XACK', key, 'readers', '1-1'],
    ['XCLAIM', key, 'readers', 'second', 0, '2-1', 'RETRYCOUNT', 5],
    ['XDEL', key, '3-1'],
  ];
}

/** Every type, in its small and large forms. */
export const KEY_WRITES = [
  ['MSET', 'string', 'text', 'number', -70_000, '\0\xff\r\n', ''],
  ['SET', 'timed', 'v', 'PXAT', YEAR_2100_MS],
  ['SET', 'timed:far', 'v', 'PXAT', '9223372036854775001'],
  ['SETRANGE', 'string:large', 70_000, 'end'],
  ['SETBIT', 'bitmap', 77, 1],
  ['PFADD', 'sketch:small', 'a', 'b', 'c'],
  ['PFADD', 'sketch:large', 'a', 'b', 'c'],
  ['PFDEBUG', 'TODENSE', 'sketch:large'],
  ['GEOADD', 'places', 13.4, 52.5, 'here'],
  ['SADD', 'integers:small', 1, -2, '9223372036854775807'],
  ['SADD', 'integers:large', ...Array.from({ length: 513 }, (_, i) => i)],
  ...collections('small', ['a', '12', '', 'd']),
  ...collections('large', [...names(20), LONG.slice(0, 100)]),
  ['RPUSH', 'list:large', LONG],
  ...stream('stream:small', 6),
  ...stream('stream:large', 110),
  ['XADD', 'stream:empty', 'MAXLEN', 0, '5-5', 'f', 'v'],
  ['MULTI'],
  ['INCR', 'counter'],
  ['EVAL', "redis.call('INCR', KEYS[1]) redis.call('INCRBYFLOAT', KEYS[1], 0.5)", 1, 'counter'],
  ['EXEC'],
];

const library = (name) => [
  'FUNCTION',
  'LOAD',
  `#!lua name=${name}\nredis.register_function('${name}', function() return '${name} ran' end)`,
];

/** What a log's base holds, and what its increment adds. */
export const BASE_WRITES = [library('early'), ...KEY_WRITES];
export const LATER_WRITES = [library('late'), ['SELECT', 1], ...KEY_WRITES];
