// Keys and members with deadlines, kept so plainly that it is evidently right.

export const KEYS = ['a', 'b', 'c'];
/** Two are integers, so that sets start out in their other form. */
export const MEMBERS = ['1', '2', 'm'];
const NEVER = Infinity;

/** How each type spells its commands. `item` is what adds one member. */
export const TYPES = {
  hash: {
    prefix: 'H',
    list: 'FIELDS',
    add: 'HSET',
    remove: 'HDEL',
    item: (name, ms) => [name, 'v'.repeat(ms * 4)],
  },
  set: { prefix: 'S', list: 'MEMBERS', add: 'SADD', remove: 'SREM', item: (name) => [name] },
  zset: { prefix: 'Z', list: 'MEMBERS', add: 'ZADD', remove: 'ZREM', item: (name, ms) => [ms, name] },
};
const COUNT = { hash: 'HLEN', set: 'SCARD', zset: 'ZCARD' };
const NAMES = {
  hash: (key) => ['HKEYS', key],
  set: (key) => ['SMEMBERS', key],
  zset: (key) => ['ZRANGE', key, 0, -1],
};
const ADD_TIMED = { hash: 'HSETEX', set: 'SADDEX', zset: 'ZADDEX' };

const CONDITIONS = {
  '': () => true,
  NX: (current) => current === NEVER,
  XX: (current) => current !== NEVER,
  GT: (current, proposed) => proposed > current,
  LT: (current, proposed) => proposed < current,
};

/** Which members a result has, given whether each source has them. */
const OPERATIONS = {
  UNION: (first, second) => first || second,
  INTER: (first, second) => first && second,
  DIFF: (first, second) => first && !second,
};

/** A database maps a key to `{ type, deadline, members }`, where `members` maps names to their deadlines. */
export class Model {
  databases = [new Map(), new Map()];
  /** What the expiry stream is owed, as "key member deadline". */
  entries = [];

  constructor(now) {
    this.now = now;
  }

  get keys() {
    return this.databases[0];
  }

  /** Returns the events of what expires, each with its time. */
  advance(ms) {
    this.now += ms;
    const events = [];
    for (const [db, keys] of this.databases.entries()) {
      for (const [key, { type, deadline, members }] of keys) {
        const due = [...(members ?? [])].filter(([, at]) => at <= this.now && at < deadline);
        for (const at of new Set(due.map(([, it]) => it))) {
          events.push([at, `__keyevent@${db}__:${TYPES[type].prefix.toLowerCase()}expired ${key}`]);
        }
        for (const [name, at] of due) {
          members.delete(name);
          this.entries.push(`${key} ${name} ${at}`);
        }
        if (members?.size !== 0 && deadline <= this.now) {
          events.push([deadline, `__keyevent@${db}__:expired ${key}`]);
          this.entries.push(`${key} - ${deadline}`);
        }
        if (members?.size === 0 || deadline <= this.now) keys.delete(key);
      }
    }
    return events;
  }

  /** Applies a step to database 0, and returns the command that does the same. */
  apply(step) {
    // Keys get even deadlines and members odd ones, so that it is clear which goes first.
    const times = { keyAt: this.now + step.ms * 2, memberAt: this.now + step.ms * 2 - 1 };
    const value = this.keys.get(step.key);
    // Most steps suit the key; the others must change nothing.
    const type = value?.members && step.ms % 5 ? value.type : step.type;
    const members = value?.type === type ? value.members : value ? undefined : new Map();
    const words = STEPS[step.kind](this, { ...step, ...times, ...TYPES[type], type, value, members });
    if (!value && members.size > 0) this.keys.set(step.key, { type, deadline: NEVER, members });
    for (const [key, it] of this.keys) if (it.members?.size === 0) this.keys.delete(key);
    return words.flat();
  }

  /** Those of database 0, as "key member deadline". */
  deadlines() {
    const all = [...this.keys].flatMap(([key, { deadline, members = [] }]) =>
      [['-', deadline], ...members].map(([name, at]) => `${key} ${name} ${at}`),
    );
    return all.filter((it) => !it.endsWith(` ${NEVER}`)).sort();
  }

  /** Commands that show all of database 0, with their replies. Lists of names are sorted. */
  questions() {
    const left = (deadline) => (deadline === undefined ? -2 : deadline === NEVER ? -1 : deadline - this.now);
    const aboutMembers = ([key, { type, members }]) => [
      [[COUNT[type], key], members.size],
      [NAMES[type](key), [...members.keys()].sort()],
      [
        [`${TYPES[type].prefix}PTTL`, key, TYPES[type].list, MEMBERS.length, ...MEMBERS],
        MEMBERS.map((name) => left(members.get(name))),
      ],
    ];
    return [
      [['KEYS', '?'], [...this.keys.keys()].sort()],
      ...KEYS.map((key) => [['PTTL', key], left(this.keys.get(key)?.deadline)]),
      ...[...this.keys].filter(([, value]) => value.members).flatMap(aboutMembers),
    ];
  }
}

/** `members` is undefined for a key of another type, and empty for a missing one. */
const STEPS = {
  set({ keys }, { key, ms, keyAt }) {
    keys.set(key, { deadline: ms % 4 ? keyAt : NEVER });
    return ms % 4 ? ['SET', key, 'v', 'PXAT', keyAt] : ['SET', key, 'v'.repeat(ms * 100)];
  },
  keep({ keys }, { key, value, ms }) {
    keys.set(key, { deadline: value?.deadline ?? NEVER });
    return ['SET', key, 'v'.repeat(ms * 100), 'KEEPTTL'];
  },
  expire({ now }, { key, value, keyAt }) {
    if (value) value.deadline = keyAt;
    return ['PEXPIRE', key, keyAt - now];
  },
  persist(_, { key, value }) {
    if (value) value.deadline = NEVER;
    return ['PERSIST', key];
  },
  delete({ keys }, { key }) {
    keys.delete(key);
    return ['DEL', key];
  },
  rename({ keys }, { key, other, value }) {
    if (keys.delete(key)) keys.set(other, value);
    return ['RENAME', key, other];
  },
  copy({ keys }, { key, other, value }) {
    if (value) keys.set(other, structuredClone(value));
    return ['COPY', key, other, 'REPLACE'];
  },
  move({ databases: [keys, second] }, { key, value }) {
    if (!second.has(key) && keys.delete(key)) second.set(key, value);
    return ['MOVE', key, 1];
  },
  swap({ databases }) {
    databases.reverse();
    return ['SWAPDB', 0, 1];
  },

  add(_, { key, type, members, name, add, item, ms }) {
    if (type !== 'set' || !members?.has(name)) members?.set(name, NEVER);
    return [add, key, item(name, ms)];
  },
  addTimed({ now }, { key, type, members, name, list, item, ms, memberAt }) {
    members?.set(name, memberAt);
    return [ADD_TIMED[type], key, 'PX', memberAt - now, list, 1, item(name, ms)];
  },
  addKeeping(_, { key, type, members, name, list, item, ms }) {
    members?.set(name, members.get(name) ?? NEVER);
    return [ADD_TIMED[type], key, 'KEEPTTL', list, 1, item(name, ms)];
  },
  addLate({ now, entries }, { key, type, members, name, list, item, ms }) {
    if (members) entries.push(`${key} ${name} ${now - ms}`);
    members?.delete(name);
    return [ADD_TIMED[type], key, 'PXAT', now - ms, list, 1, item(name, ms)];
  },
  expireMember(_, { key, members, name, prefix, list, condition, memberAt }) {
    if (members?.has(name) && CONDITIONS[condition](members.get(name), memberAt)) members.set(name, memberAt);
    return [`${prefix}PEXPIREAT`, key, memberAt, condition || [], list, 1, name];
  },
  expireMemberNow({ now, entries }, { key, members, name, prefix, list }) {
    if (members?.delete(name)) entries.push(`${key} ${name} ${now}`);
    return [`${prefix}EXPIRE`, key, 0, list, 1, name];
  },
  persistMember(_, { key, members, name, prefix, list }) {
    if (members?.has(name)) members.set(name, NEVER);
    return [`${prefix}PERSIST`, key, list, 1, name];
  },
  remove(_, { key, members, name, remove }) {
    members?.delete(name);
    return [remove, key, name];
  },
  moveMember({ keys }, { key, other, value, name }) {
    const target = keys.get(other) ?? { type: 'set', deadline: NEVER, members: new Map() };
    if (key !== other && value?.type === 'set' && target.type === 'set' && value.members.has(name)) {
      keys.set(other, target);
      target.members.set(name, value.members.get(name));
      value.members.delete(name);
    }
    return ['SMOVE', key, other, name];
  },
  raiseScore({ keys }, { key, value, name }) {
    const { type, members } =
      value ?? keys.set(key, { type: 'zset', deadline: NEVER, members: new Map() }).get(key);
    if (type === 'zset') members.set(name, members.get(name) ?? NEVER);
    return ['ZINCRBY', key, 1, name];
  },
  store({ keys }, { key, other, third, type, operation }) {
    const isSorted = type === 'zset';
    const sources = [key, other].map((it) => keys.get(it) ?? { type: 'set', members: new Map() });
    if (sources.every((it) => it.type === 'set' || (isSorted && it.type === 'zset'))) {
      const [first, second] = sources.map(({ members }) => members);
      const names = MEMBERS.filter((name) => OPERATIONS[operation](first.has(name), second.has(name)));
      const earliest = (name) => Math.min(first.get(name) ?? NEVER, second.get(name) ?? NEVER);
      const members = new Map(names.map((name) => [name, earliest(name)]));
      keys.set(third, { type: isSorted ? 'zset' : 'set', deadline: NEVER, members });
    }
    return isSorted
      ? [`Z${operation}STORE`, third, 2, key, other]
      : [`S${operation}STORE`, third, key, other];
  },
};

export const CHOICES = {
  kind: Object.keys(STEPS),
  type: Object.keys(TYPES),
  condition: Object.keys(CONDITIONS),
  operation: Object.keys(OPERATIONS),
};
