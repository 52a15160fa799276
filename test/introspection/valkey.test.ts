// What Mayfly takes from Valkey, compared with it.

import { expect, test } from 'vitest';
import { cases, error, play } from '../support/cases';
import { onBoth, until } from '../support/servers';

const entry = (amount, words) => [
  expect.any(Number),
  expect.any(Number),
  amount,
  words,
  expect.any(String),
  '',
];
const LIBRARY = `#!lua name=l\\nserver.register_function('f', function() return server.call('ECHO', 'hi') end)`;

cases(
  "Valkey's commands",
  {
    'COMMANDLOG keeps large requests and replies': [
      ['CONFIG SET commandlog-request-larger-than 100 commandlog-reply-larger-than 100'],
      ['COMMANDLOG RESET large-request', 'OK'],
      ['SET small v'],
      [`SET k ${'x'.repeat(100)}`],
      ['GET small'],
      ['GET k'],
      ['COMMANDLOG LEN LARGE-REQUEST', 1],
      ['COMMANDLOG GET -1 large-reply', [entry(108, ['GET', 'k'])]],
      ['COMMANDLOG GET 1 large-request', [entry(128, ['SET', 'k', 'x'.repeat(100)])]],
      ['COMMANDLOG GET -2 nope', error('count should be')],
      ['COMMANDLOG LEN nope', error('type should be one of')],
    ],
    'COMMANDLOG sees a megabyte by default': [
      ['SETRANGE k 1048576 x'],
      ['GET k'],
      ['COMMANDLOG GET 5 large-reply', [entry(1_048_589, ['GET', 'k'])]],
      ['COMMANDLOG LEN large-request', 0],
    ],
    "COMMANDLOG's slow log is SLOWLOG": [
      ['CONFIG SET commandlog-execution-slower-than 0 commandlog-slow-execution-max-len 1'],
      ['PING'],
      ['COMMANDLOG GET 5 slow', [entry(expect.any(Number), ['PING'])]],
      ['SLOWLOG LEN', 1],
    ],
    'SCRIPT SHOW gives the source': [
      ['SCRIPT SHOW e0e1f9fabfc9d4800c877a703b823ac0578ff8db', error('NOSCRIPT')],
      ['SCRIPT LOAD "return 1"'],
      ['SCRIPT SHOW E0E1F9FABFC9D4800C877A703B823AC0578FF8DB', 'return 1'],
      ['SCRIPT SHOW e0', error('NOSCRIPT')],
    ],
    'Lua has `server` for `redis`': [
      [`EVAL "return {server.call('ECHO', 'hi'), server == redis}" 0`, ['hi', 1]],
      [`FUNCTION LOAD "${LIBRARY}"`, 'l'],
      ['FCALL f 0', 'hi'],
    ],
    'in import-mode due keys stay, and only the source sees them': [
      ['CLIENT IMPORT-SOURCE ON', error('not in import mode')],
      ['CONFIG SET import-mode yes maxmemory-policy allkeys-lru'],
      ['SET k 1 PX 1'],
      ['SET past 1'],
      ['PEXPIREAT past 1', 1],
      ['DEBUG SLEEP 0.003'],
      ['GET k', null],
      ['CLIENT IMPORT-SOURCE ON', 'OK'],
      ['CLIENT INFO', expect.stringContaining(' flags=I ')],
      [`EVAL "return redis.call('INCR', 'k')" 0`, 2],
      ['PERSIST k', 1],
      ['CONFIG SET maxmemory 1'],
      ['SET more 1', error('OOM')],
      ['DBSIZE', 2],
      ['CONFIG SET maxmemory 0 import-mode no'],
      ['MGET k past', ['2', null]],
    ],
    'HELLO and INFO name the zone': [
      ['CONFIG SET availability-zone north'],
      ['HELLO', expect.arrayContaining(['availability_zone', 'north'])],
      ['INFO server', expect.stringContaining('availability_zone:north')],
    ],
    'filters of clients say what is wrong': [
      ['CLIENT LIST NAME', error('syntax error')],
      ['CLIENT LIST NOT-IDLE 1', error('syntax error')],
      ['CLIENT LIST IDLE 0', error('idle should be greater than 0')],
      ['CLIENT LIST DB 16', error('DB number should be between 0 and 15')],
      ['CLIENT LIST NOT-DB x', error('DB is not an integer')],
      ['CLIENT LIST FLAGS z', error('Unknown flags found in the provided filter: z')],
      ['CLIENT KILL not-capa z', error('Unknown capa found in the NOT-CAPA filter: z')],
      ['CLIENT KILL NOT-ID 1 0', error('client-id should be greater than 0')],
      ['CLIENT LIST NOT-USER nobody', error("No such user 'nobody'")],
    ],
  },
  { reference: 'Valkey' },
);

onBoth(
  "Valkey's clients",
  (start) => {
    test('are chosen by filters', async () => {
      const { connect } = await start();
      const [a, b, c] = [await connect(), await connect(), await connect()];
      await play(a, [['CLIENT SETNAME a']]);
      await play(b, [
        ['CLIENT SETNAME b'],
        ['SELECT 2'],
        ['CLIENT SETINFO LIB-NAME lib'],
        ['CLIENT CAPA x Redirect'],
      ]);
      await play(c, [['CLIENT SETNAME c'], ['CLIENT NO-TOUCH ON'], ['CLIENT SETINFO LIB-VER 1']]);
      const [idOfB, idOfC] = [await b.run('CLIENT ID'), await c.run('CLIENT ID')];
      await c.run('MULTI');
      const expected = {
        'NAME b': 'b',
        'NOT-NAME b SKIPME yes': 'c',
        [`ID ${idOfC} ${idOfB} NOT-DB 2`]: 'c',
        [`NOT-ID ${idOfB} ${idOfC} TYPE normal`]: 'a',
        'NOT-TYPE primary USER default IP 127.0.0.1': 'abc',
        'IP 127.0.0': '',
        'LIB-NAME lib CAPA r': 'b',
        'NOT-LIB-VER 1 NOT-CAPA r': 'a',
        'FLAGS Tx': 'c',
        'FLAGS N': 'ab',
        'IDLE 1000': '',
      };
      for (const [filters, names] of Object.entries(expected)) {
        const lines = await a.run(`CLIENT LIST ${filters}`);
        expect(Array.from(lines.matchAll(/ name=(\w)/g), (match) => match[1]).join(''), filters).toBe(names);
      }
      expect(await a.run('CLIENT KILL NOT-FLAGS x')).toBe(1);
      await b.closed;
    });

    test('are sent on by a replica, if they say that they follow', async () => {
      const primary = await start();
      const { connect } = await start();
      const [wire, waiter, plain] = [await connect(), await connect(), await connect()];
      const redirect = { error: `REDIRECT 127.0.0.1:${primary.port}` };
      for (const it of [wire, waiter])
        await play(it, [
          ['CLIENT CAPA redirect', 'OK'],
          ['SET k v', 'OK'],
        ]);
      waiter.send('BLPOP', 'list', 0);
      await until(async () => (await wire.info('blocked_clients')) === '1');
      await plain.call('REPLICAOF', '127.0.0.1', primary.port);
      expect(await waiter.next()).toEqual(redirect);
      await play(waiter, [['PING', 'PONG']]);
      await play(plain, [['SET k v', error('READONLY')]]);
      await play(wire, [
        ['GET none', redirect],
        ['READONLY', 'OK'],
        ['SET k v', redirect],
        ['MULTI'],
        ['DEL k', redirect],
        ['EXEC', error('EXECABORT')],
      ]);
      await until(async () => (await wire.run('GET none')) === null);
      await play(wire, [['RESET'], ['CLIENT CAPA redirect'], ['GET none', redirect]]);
    });
  },
  'Valkey',
);
