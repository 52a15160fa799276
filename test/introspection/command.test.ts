import { describe, expect, test } from 'vitest';
import { cases, inAnyOrder } from '../support/cases';
import { hasRedis, hasValkey, startMayfly, startRedis, startValkey } from '../support/servers';

const pairsOf = (flat) => Object.fromEntries(flat.flatMap((item, i) => (i % 2 ? [] : [[item, flat[i + 1]]])));

/** What COMMAND says of each command and subcommand, but for the prose in key specifications. */
async function catalogueOf({ connect }) {
  const catalogue = new Map();
  const add = ([name, arity, flags, first, last, step, categories, tips, specs, subcommands]) => {
    const keys = specs.map((spec) => JSON.stringify({ ...pairsOf(spec), notes: undefined }));
    catalogue.set(name, { arity, flags, positions: [first, last, step], categories, tips, keys });
    subcommands.forEach(add);
  };
  (await (await connect()).run('COMMAND')).forEach(add);
  return catalogue;
}

/** The commands of modules, of a cluster of several nodes, and for testing a server's own internals. */
const BEYOND_THE_CORE = /^(cluster|module\||trimslots$|pfselftest$)/;

async function lackedOf(reference) {
  const [ours, theirs] = [await catalogueOf(await startMayfly()), await catalogueOf(reference)];
  const isCore = (name) => !BEYOND_THE_CORE.test(name) && !theirs.get(name).flags.includes('module');
  return [...theirs.keys()].filter((name) => !ours.has(name) && isCore(name));
}

/** Where Mayfly follows a later Redis than 8.6: what it says, in the words of 8.6. */
function asInOlderRedis(name, fact) {
  const text = String(fact);
  return /^(xread|georadius)/.test(name)
    ? text.replaceAll(',"incomplete"', '')
    : text.replace(',script_runner', '');
}

test.skipIf(!hasValkey)("no core command of Valkey's is lacking", async () => {
  expect(await lackedOf(await startValkey())).toEqual([]);
});

cases('COMMAND', {
  'GETKEYS finds keys wherever they are': [
    ['COMMAND GETKEYS MSET a 1 b 2', ['a', 'b']],
    ['COMMAND GETKEYS OBJECT ENCODING a', ['a']],
    ['COMMAND GETKEYS ZUNIONSTORE out 2 a b WEIGHTS 1 2', ['out', 'a', 'b']],
    ['COMMAND GETKEYS XREAD COUNT 1 STREAMS a b 0 0', ['a', 'b']],
    ['COMMAND GETKEYSANDFLAGS SET a 1', [['a', ['OW', 'update']]]],
    ['COMMAND GETKEYSANDFLAGS SET a 1 GET', [['a', ['RW', 'access', 'update']]]],
  ],
  'GETKEYS says why it finds none': [
    ['COMMAND GETKEYS NOPE a', { error: 'ERR Invalid command specified' }],
    ['COMMAND GETKEYS OBJECT NOPE a', { error: 'ERR Invalid command specified' }],
    ['COMMAND GETKEYS ECHO a', { error: 'ERR The command has no key arguments' }],
    ['COMMAND GETKEYS SPUBLISH a b', { error: 'ERR The command has no key arguments' }],
    ['COMMAND GETKEYS GET a b', { error: 'ERR Invalid number of arguments specified for command' }],
    ['COMMAND GETKEYS ZUNIONSTORE out 3 a b', { error: 'ERR Invalid arguments specified for command' }],
    ['COMMAND GETKEYS ZUNIONSTORE out x a b', { error: 'ERR Invalid arguments specified for command' }],
  ],
  'LIST, INFO and DOCS take names in any letter case': [
    ['COMMAND LIST FILTERBY PATTERN SLOWLOG|*E?', inAnyOrder('slowlog|get', 'slowlog|len', 'slowlog|reset')],
    ['COMMAND LIST FILTERBY ACLCAT Transaction', inAnyOrder('multi', 'exec', 'discard', 'watch', 'unwatch')],
    ['COMMAND LIST FILTERBY MODULE none', []],
    ['COMMAND LIST FILTERBY COLOUR red', { error: 'ERR syntax error' }],
    ['COMMAND INFO nope get|x "" __proto__', [null, null, null, null]],
    [
      'COMMAND DOCS nope Client|ID',
      ['client|id', expect.arrayContaining(['summary', 'group', 'connection'])],
    ],
  ],
});

test('the commands that run scripts say so', async () => {
  const catalogue = [...(await catalogueOf(await startMayfly()))];
  const runners = catalogue.filter(([, { flags }]) => flags.includes('script_runner')).map(([name]) => name);
  expect(runners).toEqual(inAnyOrder('eval', 'eval_ro', 'evalsha', 'evalsha_ro', 'fcall', 'fcall_ro'));
});

test('COMMAND COUNT counts what COMMAND describes', async () => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.run('COMMAND')).toHaveLength(await wire.run('COMMAND COUNT'));
});

describe.skipIf(!hasRedis)('compared with Redis', () => {
  test('every shared command has the same arity, flags, keys, categories and tips', async () => {
    const [ours, theirs] = [await catalogueOf(await startMayfly()), await catalogueOf(await startRedis())];
    const differences = [...ours]
      .filter(([name]) => theirs.has(name))
      .flatMap(([name, facts]) =>
        Object.keys(facts)
          .filter((fact) => asInOlderRedis(name, facts[fact]) !== String(theirs.get(name)[fact]))
          .map((fact) => `${name} ${fact}: ${facts[fact]} should be ${theirs.get(name)[fact]}`),
      );
    expect(differences).toEqual([]);
  });

  test('no core command is lacking', async () => {
    expect(await lackedOf(await startRedis())).toEqual([]);
  });

  test.each([2, 3])('COMMAND INFO uses the same kinds of frame in RESP%i', async (protocol) => {
    const ask = async ({ connect }) =>
      (await connect(protocol)).frame('COMMAND', 'INFO', 'get', 'zunion', 'dbsize');
    expect(await ask(await startMayfly())).toEqual(await ask(await startRedis()));
  });
});
