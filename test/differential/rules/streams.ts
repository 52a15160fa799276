import { approximateMs } from '../relaxations';

const MAX = '18446744073709551615';
const key = (g) => g.key('stream');
const group = (g) => g.pick('g0', 'g0', 'g0', 'g1');
const consumer = (g) => g.pick('ann', 'bob', 'Cy', '');
const count = (g) => g.maybe('COUNT', g.pick(g.int(-1, 4), g.int(1, g.spread * 2)));
/** Idle times are either next to nothing or a day, so that no reply depends on timing. */
const DAY_MS = 86_400_000;
const minIdle = (g) => g.pick(0, 0, -1, DAY_MS / 2);

const policy = (g) => g.maybe(g.pick('KEEPREF', 'DELREF', 'DELREF', 'ACKED', 'ACKED'));

/** Redis has this from 8.8. */
function withoutNackedCount(frame) {
  if (!Array.isArray(frame.value)) return frame;
  const isDropped = (i) => [frame.value[i], frame.value[i - 1]].some((it) => it?.value === 'nacked-count');
  return { ...frame, value: frame.value.filter((_, i) => !isDropped(i)).map(withoutNackedCount) };
}

/** Times and idle times differ a little, and Mayfly has no radix tree to count the nodes of. */
function sameButForTimes(ours, theirs) {
  const align = (frame, other) => {
    if (!Array.isArray(frame.value) || !Array.isArray(other?.value)) return frame;
    const isTime = (i) =>
      /^(idle|inactive|seen-time|active-time)$/.test(frame.value[i - 1]?.value) ||
      (i === frame.value.length - 2 && /^\d+-\d+$/.test(frame.value[0].value) && frame.value[i].type === ':');
    const value = frame.value.map((item, i) => {
      const counterpart = other.value[i];
      if (frame.value[i - 1]?.value === 'radix-tree-nodes') return counterpart;
      if (!isTime(i)) return align(item, counterpart);
      if (item.value === '-1' || counterpart?.value === '-1') return item;
      const shifted = (it) => ({ ...it, value: Number(it?.value) + 1 });
      return approximateMs(shifted(item), shifted(counterpart))[0].value === shifted(counterpart).value
        ? counterpart
        : item;
    });
    return { ...frame, value };
  };
  const reference = withoutNackedCount(theirs);
  return [align(withoutNackedCount(ours), reference), reference];
}

/**
 * IDs are explicit, since the two servers' clocks differ. They rise from `base` as the run goes on. `claims` puts
 * CLAIM in place of COPY, after which Redis's order for it depends on timing. `gaps` adds trims with ACKED, which
 * Valkey cannot follow.
 */
export function streamRules(base = 0n, { claims = false, gaps = false } = {}) {
  const clocks = new WeakMap();
  const now = (g) => clocks.get(g) ?? 0;
  const tick = (g) => {
    clocks.set(g, now(g) + g.pick(0, 0, 1, 1, 1));
    return base + BigInt(now(g));
  };
  const recent = (g) => base + BigInt(Math.max(0, now(g) + 1 - g.int(0, g.pick(4, g.spread * 2))));
  const id = (g) => `${recent(g)}${g.pick('', '-0', '-0', '-1', '-2')}`;
  const ids = (g) => g.some(1, Math.max(4, g.spread / 4), () => id(g));
  const bound = (g, edge) =>
    g.pick(edge, edge, id(g), id(g), `(${id(g)}`, g.pick(`(${MAX}-${MAX}`, '(0-0', '(-'));
  const fields = (g) =>
    g.chance(0.7)
      ? ['f', g.value(), 'n', g.pick(g.int(-5000, 70_000), '4503599627370495', '4503599627370496', MAX)]
      : g.some(1, 3, () => [g.pick(g.member(), 7), g.value()]);
  const trim = (g) => [
    g.chance(0.5)
      ? ['MAXLEN', g.maybe(g.pick('~', '~', '=')), g.int(0, g.spread * 3)]
      : ['MINID', g.maybe(g.pick('~', '~', '=')), id(g)],
    g.chance(0.2) ? ['LIMIT', g.int(0, g.spread)] : [],
    policy(g).filter((word) => gaps || word !== 'ACKED'),
  ];
  const countedIds = (g, some = ids(g)) =>
    g.pick([policy(g), 'IDS', some.length, some], ['IDS', some.length, some, policy(g)]);
  // Up to 8.10, Redis lets XSETID leave a group having read more than was added.
  let added = 0;
  const moreThanEver = () => (added += 10_000);
  // Redis counts on from a number that is too high for the position, into a negative lag.
  const entriesRead = (g, position) =>
    g.chance(0.2) ? ['ENTRIESREAD', Math.min(g.int(-2, g.spread * 3), position === '$' ? Infinity : 0)] : [];
  const placed = (g, position, ...options) => [position, options, entriesRead(g, position)];
  const sources = (g, position) => {
    const keys = g.some(1, 2, () => key(g));
    return ['STREAMS', keys, keys.map(position)];
  };
  const timed = (...words) => ({ words, relax: sameButForTimes });

  const add = (g) => {
    const stream = key(g);
    return { steps: g.some(1, g.spread / 2, () => ['XADD', stream, `${tick(g)}-*`, fields(g)]) };
  };
  const readNew = (g) => [
    ['XREADGROUP', 'GROUP', group(g), consumer(g), count(g), g.chance(0.2) ? 'NOACK' : []],
    sources(g, () => '>'),
  ];
  const claim = (g) =>
    timed(
      [
        'XREADGROUP',
        'GROUP',
        group(g),
        consumer(g),
        count(g),
        'CLAIM',
        minIdle(g),
        g.chance(0.2) ? 'NOACK' : [],
      ],
      sources(g, () => '>'),
    );
  const copy = (g) =>
    g.chance(0.3) ? ['COPY', key(g), key(g), 'REPLACE'] : ['OBJECT', 'ENCODING', 'stream:0'];

  return [
    add,
    add,
    (g) => [
      'XADD',
      key(g),
      g.maybe('NOMKSTREAM'),
      g.maybe(trim(g)),
      g.pick(id(g), `${tick(g)}-*`),
      fields(g),
    ],
    (g) => ['XADD', key(g), `${tick(g)}-${g.pick(MAX, '9007199254740991', 300)}`, fields(g)],
    (g) => ['XTRIM', key(g), trim(g)],
    (g) => ['XDEL', key(g), ids(g)],
    (g) => ['XDELEX', key(g), countedIds(g)],
    (g) => ['XACKDEL', key(g), group(g), countedIds(g)],
    (g) => ['XLEN', key(g)],
    (g) => ['XRANGE', key(g), bound(g, '-'), bound(g, '+'), count(g)],
    (g) => ['XREVRANGE', key(g), bound(g, '+'), bound(g, '-'), count(g)],
    (g) => ['XREAD', count(g), sources(g, () => g.pick(id(g), id(g), id(g), 0, '$', '+', g.pick('>', '+')))],
    (g) => ({
      words: [
        'XSETID',
        key(g),
        id(g),
        g.maybe('ENTRIESADDED', g.pick(-1, moreThanEver())),
        g.maybe('MAXDELETEDID', id(g)),
      ],
      intact: true,
    }),
    (g) => ['XGROUP', 'CREATE', key(g), group(g), placed(g, g.pick(0, '$', id(g)), g.maybe('MKSTREAM'))],
    (g) => ['XGROUP', 'SETID', key(g), group(g), placed(g, g.pick(0, '-', '$', id(g)))],
    (g) =>
      g.chance(0.15)
        ? ['XGROUP', 'DESTROY', key(g), group(g)]
        : ['XGROUP', g.pick('CREATECONSUMER', 'DELCONSUMER'), key(g), group(g), consumer(g)],
    readNew,
    readNew,
    (g) => [
      ['XREADGROUP', 'GROUP', group(g), consumer(g), count(g)],
      sources(g, () => g.pick(0, 0, id(g), '>', g.pick('$', '+', `${MAX}-${MAX}`))),
    ],
    (g) => ['XACK', key(g), group(g), ids(g)],
    (g) => ['XPENDING', key(g), group(g)],
    (g) =>
      timed(
        ['XPENDING', key(g), group(g), g.maybe('IDLE', minIdle(g))],
        [bound(g, '-'), bound(g, '+'), g.int(-1, g.spread), g.maybe(consumer(g))],
      ),
    (g) => [
      ['XCLAIM', key(g), group(g), consumer(g), minIdle(g), ids(g)],
      g.some(0, 3, () =>
        g.pick(
          'FORCE',
          'JUSTID',
          ['IDLE', DAY_MS],
          ['TIME', 5],
          ['RETRYCOUNT', g.int(-1, 9)],
          ['LASTID', id(g)],
        ),
      ),
    ],
    (g) => [
      'XAUTOCLAIM',
      key(g),
      group(g),
      consumer(g),
      minIdle(g),
      bound(g, '-'),
      count(g),
      g.maybe('JUSTID'),
    ],
    (g) => timed('XINFO', 'STREAM', key(g), g.maybe('FULL', count(g))),
    (g) => ['XINFO', 'GROUPS', key(g)],
    (g) => timed('XINFO', 'CONSUMERS', key(g), group(g)),
    ...(claims ? [claim, claim] : [copy]),
  ];
}

/** Each stream starts in the year 2100, so that automatic IDs are the same everywhere and nothing expires. */
export function idempotenceRules() {
  const FUTURE = 4_102_444_800_000;
  const producer = (g) => (g.chance(0.03) ? '' : g.pick('p', 'p', g.member()));
  const iid = (g) => g.pick(g.member(), g.member(), g.value());
  const fields = (g) => g.some(1, 2, () => [g.pick('f', 'g'), g.pick('a', g.value())]);
  const started = (g, make, stream = key(g)) => ({
    steps: [['XADD', stream, FUTURE, 'f', 'v'], ...g.some(1, g.spread / 2, () => make(stream))],
  });
  const add = (g) =>
    started(g, (stream) => [
      ['XADD', stream, g.pick(['IDMP', producer(g), iid(g)], ['IDMPAUTO', producer(g)])],
      g.chance(0.03) ? g.pick('IDMPAUTO', ['IDMPAUTO', 'p'], ['IDMP', 'p', 'i'], '7-*') : [],
      [g.chance(0.2) ? ['MAXLEN', g.spread, policy(g)] : [], '*', fields(g)],
    ]);
  const limit = (g) =>
    g.pick(
      ['IDMP-DURATION', g.pick(100, 100, 86_400, 86_401)],
      ['IDMP-MAXSIZE', g.pick(100, g.int(0, g.spread))],
    );
  return [
    add,
    add,
    add,
    (g) => ['XIDMPRECORD', key(g), producer(g), iid(g), `${FUTURE}-${g.int(0, g.spread * 2)}`],
    (g) => ['XCFGSET', key(g), g.some(0, 2, () => limit(g))],
    (g) => ['XDEL', key(g), `${FUTURE}-${g.int(0, g.spread * 2)}`],
    (g) => ({ words: ['XINFO', 'STREAM', key(g)], relax: sameButForTimes }),
    (g) => g.pick(['COPY', key(g), key(g), 'REPLACE'], ['RENAME', key(g), key(g)]),
  ];
}

/** Enough groups and consumers to be found through an index, and to leave gaps when they go. */
export function crowdRules() {
  const name = (g) => g.pick('m0', g.member());
  const several = (g, make) => ({ steps: g.some(1, g.spread / 4, make) });
  return [
    (g) => several(g, () => ['XADD', 's', '1-*', 'f', g.value()]),
    (g) => several(g, () => ['XGROUP', 'CREATE', 's', g.member(), 0, 'MKSTREAM']),
    (g) => several(g, () => ['XREADGROUP', 'GROUP', name(g), g.member(), 'COUNT', 2, 'STREAMS', 's', '>']),
    (g) => several(g, () => ['XGROUP', 'DELCONSUMER', 's', name(g), g.member()]),
    (g) => ['XGROUP', 'DESTROY', 's', g.member()],
    (g) => ['XAUTOCLAIM', 's', name(g), g.member(), 0, `1-${g.int(0, 99)}`, count(g), 'JUSTID'],
    (g) => ['XREADGROUP', 'GROUP', name(g), g.member(), 'STREAMS', 's', 0],
    (g) => ['XPENDING', 's', name(g)],
    () => ['XINFO', 'GROUPS', 's'],
  ];
}
