// Random writes and deadlines, against a model of what must have expired. Every value is unique, so an entry that
// is missing, repeated or about the wrong content shows.

import { cpSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Generator } from '../differential/generator';
import { startMayfly, startMayflyProcess, temporaryFolder, until } from '../support/servers';
import { JumpingClock, readRecords } from './support';

const SEEDS = Array.from({ length: Number(process.env.MAYFLY_SEEDS ?? 2) }, (_, seed) => seed);
const START = 1_800_000_000_000;
const MAX_TTL_MS = 60;
const ON = { 'expiry-stream': 'expired' };
const WITH_LOG = { ...ON, appendonly: 'yes', appendfsync: 'always' };

class Model {
  now = START;
  expired = [];
  /** Each key's deadline and cells. A string has one cell, named "". */
  #keys = new Map();
  #lastValue = 0;

  constructor(seed) {
    this.g = new Generator(seed);
  }

  passTo(now) {
    this.now = now;
    for (const [key, { deadline, cells }] of this.#keys) {
      for (const [field, cell] of cells) {
        const due = Math.min(deadline, cell.deadline);
        if (due > now) continue;
        this.expired.push(`${key} ${field} ${cell.value} ${due}`);
        cells.delete(field);
      }
      if (cells.size === 0) this.#keys.delete(key);
    }
  }

  /** Picks a command, and does to the model what it will do to the server. */
  nextCommand() {
    const { g } = this;
    const [string, hash, field] = [`s${g.int(0, 5)}`, `h${g.int(0, 2)}`, `f${g.int(0, 5)}`];
    const key = g.pick(string, hash);
    const value = `v${++this.#lastValue}`;
    const deadline = this.now + g.int(1, MAX_TTL_MS);
    const held = this.#keys.get(key);
    return g.pick(
      () => {
        this.#keys.set(string, { deadline, cells: new Map([['', { value, deadline: Infinity }]]) });
        return ['SET', string, value, 'PXAT', deadline];
      },
      ...[deadline, deadline, Infinity].map((it) => () => {
        if (!this.#keys.has(hash)) this.#keys.set(hash, { deadline: Infinity, cells: new Map() });
        this.#keys.get(hash).cells.set(field, { value, deadline: it });
        return ['HSETEX', hash, ...(it === Infinity ? [] : ['PXAT', it]), 'FIELDS', 1, field, value];
      }),
      () => {
        if (held) held.deadline = deadline;
        return ['PEXPIRE', key, deadline - this.now];
      },
      () => {
        if (g.chance(0.3)) {
          this.#keys.delete(key);
          return ['DEL', key];
        }
        if (held) held.deadline = Infinity;
        return ['PERSIST', key];
      },
      () => g.pick(['GET', string], ['HGET', hash, field], ['HGETALL', hash], ['SCAN', 0], ['RANDOMKEY']),
    )();
  }
}

/** In the model's terms. */
async function reported(client) {
  const lines = (await readRecords(client, 'expired')).flatMap(
    ({ key, type, deadline, field, value, ...whole }) => {
      const cells = value ? [[field ?? '', value]] : Object.entries(whole);
      return cells.map(([name, content]) => `${key} ${name.replace('field:', '')} ${content} ${deadline}`);
    },
  );
  return lines.sort();
}

class Run {
  constructor(seed) {
    this.model = new Model(seed);
  }

  async start(settings) {
    this.clock = new JumpingClock(this.model.now);
    this.server = await startMayfly(settings, { clock: this.clock });
    this.client = await this.server.connect();
    this.dir = settings.dir;
  }

  passTime(ms, isLazy = false) {
    this.model.passTo(this.model.now + ms);
    this.clock[isLazy ? 'jump' : 'set'](this.model.now);
  }

  async work(rounds) {
    const { model } = this;
    for (let round = 0; round < rounds; round++) {
      const commands = model.g.some(1, 6, () => model.nextCommand());
      const batch = model.g.chance(0.3) ? [['MULTI'], ...commands, ['EXEC']] : commands;
      await this.client.pipeline(batch);
      this.passTime(model.g.int(0, 15), model.g.chance(0.7));
    }
  }

  async settle() {
    await until(() => {
      this.passTime(MAX_TTL_MS);
      return this.server.engine.keyspace.nextDeadline === Infinity;
    });
    return reported(this.client);
  }

  /** The files as a crash at this moment would leave them, less the lock of the server that is still running. */
  copyFiles() {
    const dir = temporaryFolder();
    cpSync(this.dir, dir, { recursive: true, filter: (path) => !path.endsWith('.lock') });
    return dir;
  }
}

async function expectExactlyOnce(run) {
  const lines = await run.settle();
  expect(lines.length).toBeGreaterThan(30);
  expect(lines).toEqual(run.model.expired.sort());
}

test.each(SEEDS)('lazy or active, each expiry has one entry (seed %i)', async (seed) => {
  const run = new Run(seed);
  await run.start(ON);
  await run.work(250);
  await expectExactlyOnce(run);
});

test.each(SEEDS)('the same holds across snapshots and time spent down (seed %i)', async (seed) => {
  const run = new Run(seed);
  await run.start({ ...ON, dir: temporaryFolder() });
  for (let life = 0; life < 4; life++) {
    await run.work(20);
    await run.client.run('SAVE');
    run.model.passTo(run.model.now + run.model.g.int(0, MAX_TTL_MS));
    await run.start({ ...ON, dir: run.copyFiles() });
  }
  await expectExactlyOnce(run);
});

test.each(SEEDS)('the same holds across crashes and rewrites of the log (seed %i)', async (seed) => {
  const run = new Run(seed);
  await run.start({ ...WITH_LOG, dir: temporaryFolder() });
  for (let life = 0; life < 4; life++) {
    if (life % 2 === 1) await run.client.run('BGREWRITEAOF');
    await run.work(15);
    await until(async () => (await run.client.info('aof_rewrite_in_progress')) === '0');
    run.model.passTo(run.model.now + run.model.g.int(0, MAX_TTL_MS));
    await run.start({ ...WITH_LOG, dir: run.copyFiles() });
  }
  await expectExactlyOnce(run);
});

test.each(SEEDS)('the log may be cut anywhere among the expiries (seed %i)', async (seed) => {
  const logIn = (dir) => {
    const folder = join(dir, 'appendonlydir');
    return join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.incr.aof')),
    );
  };
  const run = new Run(seed);
  await run.start({ ...WITH_LOG, dir: temporaryFolder() });
  await run.work(40);
  await run.client.run('SET last v0 PX 1');
  run.model.expired.push(`last  v0 ${run.model.now + 1}`);
  const bytesBefore = statSync(logIn(run.dir)).size;
  await run.settle();
  const whole = run.copyFiles();
  for (let cut = 0; cut < 6; cut++) {
    run.dir = whole;
    const dir = run.copyFiles();
    truncateSync(logIn(dir), run.model.g.int(bytesBefore, statSync(logIn(dir)).size));
    await run.start({ ...WITH_LOG, dir });
    await expectExactlyOnce(run);
  }
});

test('a process that is killed while keys expire neither loses nor repeats an entry', async () => {
  const count = 1000;
  const settings = { ...ON, appendonly: 'yes', dir: temporaryFolder() };
  const first = await startMayflyProcess(settings);
  const client = await first.connect();
  const keys = Array.from({ length: count }, (_, i) => `k${i}`);
  await client.pipeline(keys.map((key, i) => ['SET', key, 'v', 'PX', 1 + Math.floor(i / 4)]));
  await client.run('XREAD COUNT 1 BLOCK 0 STREAMS expired 0');
  await first.kill('SIGKILL');

  const reborn = await (await startMayflyProcess(settings)).connect();
  await until(async () => (await reborn.run('DBSIZE')) === 1 && (await reborn.run('XLEN expired')) >= count);
  expect((await readRecords(reborn, 'expired')).map(({ key }) => key).sort()).toEqual(keys.sort());
});
