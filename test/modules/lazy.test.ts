import { describe, expect, test, vi } from 'vitest';
import { defineModule } from '../../src/engine/module';
import { Catalog } from '../../src/engine/modules/catalog';
import { lazyModule } from '../../src/engine/modules/lazy';
import { ruleFor } from '../../src/features/replication/foreign/commands';
import { Release } from '../../src/features/replication/foreign/release';
import { Args } from '../../src/resp/args';
import { MODULES } from '../../src/server';
import { between, error, inAnyOrder, play } from '../support/cases';
import { startMayfly, temporaryFolder, until } from '../support/servers';
import * as implementation from './tally/implementation';
import { manifest } from './tally/manifest';

/** A server that has the module besides all the others, and has not loaded it. */
async function start(settings = {}) {
  const load = vi.fn(() => implementation);
  const catalog = new Catalog([...MODULES, lazyModule({ manifest, load })]);
  const server = await startMayfly(settings, {}, catalog);
  return { ...server, load, catalog, wire: await server.connect() };
}

describe('a lazy module', () => {
  test('shows its commands, settings and lines without being loaded', async () => {
    const { wire, load } = await start({ 'tally-step': 5 });
    const listing = expect.arrayContaining([['name', 'Tally', 'ver', 10203, 'path', '', 'args', []]]);
    await play(wire, [
      ['COMMAND GETKEYSANDFLAGS TALLY.ADD k', [['k', ['RW', 'update']]]],
      ['COMMAND DOCS TALLY.ADD', ['tally.add', expect.arrayContaining(['Adds a step.', 'module', 'Tally'])]],
      ['COMMAND LIST FILTERBY MODULE tally', expect.arrayContaining(['tally.add', 'tally.unit|set'])],
      ['TALLY.ADD', error("wrong number of arguments for 'tally.add'")],
      ['TALLY.UNIT GET', 'none'],
      ['ACL CAT', expect.arrayContaining(['tally'])],
      [
        'ACL CAT tally',
        inAnyOrder('tally.add', 'tally.get', 'tally.unit|set', 'tally.unit|get', 'tally.unit|help'),
      ],
      ['CONFIG GET tally-*', ['tally-step', '5']],
      ['MODULE LIST', listing],
      ['HELLO', expect.arrayContaining([listing])],
      [
        'INFO modules tally',
        expect.stringMatching(/^module:name=Tally,ver=10203,.*^# Tally\r\ntally_adds:0\r$/ms),
      ],
      ['CONFIG RESETSTAT'],
      ['DEBUG RELOAD'],
    ]);
    const [[, arity, flags, , , , categories]] = await wire.run('COMMAND INFO tally.add');
    expect([arity, flags, categories]).toEqual([
      2,
      ['write', 'module', 'fast'],
      ['@write', '@fast', '@tally'],
    ]);
    expect(load).not.toHaveBeenCalled();
  });

  test('is guarded by ACL rules before it is loaded', async () => {
    const { wire, load } = await start();
    await play(wire, [
      ['ACL SETUSER app on nopass ~app:* +@tally -@write'],
      ['AUTH app any'],
      ['TALLY.ADD app:k', error("no permissions to run the 'tally.add' command")],
      ['TALLY.GET other', error('No permissions to access a key')],
    ]);
    expect(load).not.toHaveBeenCalled();
    expect(await wire.run('TALLY.GET app:k')).toBe(0);
  });

  test('is loaded by a command, and its type then works like any other', async () => {
    const { wire, load } = await start({ 'tally-step': 5 });
    await play(wire, [
      ['MULTI'],
      ['TALLY.ADD k', 'QUEUED'],
      ['TYPE k', 'QUEUED'],
      ['EXEC', [5, 'tally']],
      ['EXPIRE k 1000', 1],
      ['COPY k twin', 1],
      ['EVAL "return redis.call(\'TALLY.ADD\', KEYS[1])" 1 twin', 10],
      ['TALLY.GET k', 5],
      ['TTL twin', between(900, 1000)],
      ['GET k', error('WRONGTYPE')],
      ['SET plain v'],
      ['TALLY.ADD plain', error('WRONGTYPE')],
      ['SCAN 0 TYPE tally', ['0', inAnyOrder('k', 'twin')]],
      ['MEMORY USAGE k', between(16, 64)],
    ]);
    const digest = await wire.run('DEBUG DIGEST');
    await play(wire, [['DEBUG RELOAD'], ['DEBUG DIGEST', digest]]);
    expect(await wire.info('tally_adds')).toBe('2');
    await wire.run('CONFIG RESETSTAT');
    expect(await wire.info('tally_adds')).toBe('0');
    expect(load).toHaveBeenCalledOnce();
  });

  test('has a state for each server', async () => {
    const { wire, catalog } = await start();
    const other = await (await startMayfly({}, {}, catalog)).connect();
    await play(wire, [['TALLY.UNIT SET sheep'], ['TALLY.ADD k']]);
    await play(other, [
      ['TALLY.UNIT GET', 'none'],
      ['TALLY.ADD k', 1],
      ['TYPE k', 'tally'],
    ]);
  });

  test('is loaded by RESTORE of its type, which a server without it refuses', async () => {
    const [source, target] = [await start(), await start()];
    await source.wire.run('TALLY.ADD k');
    const restore = ['RESTORE', 'k', 0, await source.wire.run('DUMP k')];
    expect(await target.wire.pipeline([restore, ['TYPE', 'k']])).toEqual(['OK', 'tally']);
    expect(await target.wire.run('TALLY.GET k')).toBe(1);
    expect(await (await (await startMayfly()).connect()).call(...restore)).toEqual(error('Bad data format'));
  });

  test.each([
    ['a key in a snapshot', {}, 'TALLY.ADD k', 'TYPE k', 'tally'],
    ['its own data in a snapshot', {}, 'TALLY.UNIT SET sheep', 'TALLY.UNIT GET', 'sheep'],
    ['a command in the log', { appendonly: 'yes' }, 'TALLY.ADD k', 'TYPE k', 'tally'],
  ])('is loaded at the start by %s', async (_, settings, write, read, expected) => {
    const dir = temporaryFolder();
    const first = await start({ dir, ...settings });
    await play(first.wire, [[write], ['SAVE']]);
    await first.server.close();
    const { wire, load } = await start({ dir, ...settings });
    expect(load).toHaveBeenCalledOnce();
    expect(await wire.run(read)).toBe(expected);
  });

  test('has writes that a Redis takes only if it is said to have the module', async () => {
    const args = Args.of(['TALLY.ADD', 'k']);
    const since = ruleFor((await start()).catalog.registry.resolve(args))(args);
    const releases = [
      new Release('Redis', '8.6', true, ['bf', 'TALLY']),
      new Release('Redis', '8.6', true, ['bf']),
      new Release('Valkey', '9.0'),
    ];
    expect(releases.map((release) => release.has(since))).toEqual([true, false, false]);
  });

  test('reaches a replica that has not loaded it', async () => {
    const primary = await start();
    await primary.wire.run('TALLY.ADD k');
    const { wire } = await start({ replicaof: `127.0.0.1 ${primary.port}` });
    await until(async () => (await wire.run('TYPE k')) === 'tally');
    await play(primary.wire, [['TALLY.ADD k'], ['WAIT 1 0', 1]]);
    expect(await wire.run('TALLY.GET k')).toBe(2);
  });
});

describe('a list of modules is refused', () => {
  const { settings, commands } = manifest;
  const tally = lazyModule({ manifest, load: () => implementation });

  test('if two have the same setting or command', () => {
    expect(() => new Catalog([tally, defineModule({ name: 'other', settings })])).toThrow('tally-step');
    expect(() => new Catalog([tally, defineModule({ name: 'other', commands })])).toThrow('TALLY.ADD');
  });

  test('if one comes before a module that it uses', () => {
    const user = defineModule({ name: 'user' }).using({ tally });
    expect(() => new Catalog([user, tally])).toThrow('tally must be listed before');
  });
});
