// Starts the servers that tests talk to. Whatever a test starts or connects is ended with the test.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, onTestFinished } from 'vitest';
import { Random } from '../../src/base/random';
import { Config } from '../../src/engine/settings/config';
import { memory } from '../../src/features/memory';
import { CATALOG, Server } from '../../src/server';
import { Wire } from './wire';

export const BIN = join(import.meta.dirname, '../../bin/mayflydb.js');

export function isOnPath(program) {
  return !spawnSync(program, ['--version']).error;
}

export const hasRedis = isOnPath('redis-server');
export const hasValkey = isOnPath('valkey-server');
if (process.env.CI && !hasRedis) throw new Error('CI must have redis-server on PATH');

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'mayfly-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** Polls until the check gives something truthy, and returns that. */
export async function until(check, timeoutMs = 30_000) {
  for (const stopAt = Date.now() + timeoutMs; Date.now() < stopAt; await sleep(5)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for ${check}`);
}

function connector(port) {
  return async (protocol = 2) => {
    const wire = await Wire.connect(port, protocol);
    onTestFinished(() => wire.close());
    return wire;
  };
}

const DEFAULTS = { bind: '127.0.0.1', save: '', 'enable-debug-command': 'yes' };

/** In this process. Settings are spelled as in redis.conf; `environment` can give a clock, random or log. */
export async function startMayfly(settings = {}, environment = {}, catalog = CATALOG) {
  const config = new Config(catalog.settings);
  config.update(
    Object.entries({ ...DEFAULTS, port: 0, ...settings }).map(([name, value]) => [name, String(value)]),
  );
  const server = new Server({ config, random: new Random(1), ...environment }, catalog);
  await server.start();
  onTestFinished(() => server.close());
  const port = config.get('port');
  return { port, connect: connector(port), server, engine: server.engine };
}

export const shortageOf = (server) => server.modules.stateOf(memory).shortage;

/** Runs a server's command line, in a new folder unless `dir` is given, and waits until it is ready. */
async function startProcess([program, ...words], settings) {
  const port = settings.port ?? (await freePort());
  const dir = settings.dir ?? temporaryFolder();
  // A free port may be too high for the bus to have the one 10,000 above it.
  const bus = settings['cluster-enabled'] === 'yes' && { 'cluster-port': await freePort() };
  const flags = Object.entries({ ...DEFAULTS, ...bus, ...settings, port, dir }).flatMap(([name, value]) => [
    `--${name}`,
    ...[value].flat().map(String),
  ]);
  const child = spawn(program, [...words, ...flags]);
  const exited = once(child, 'close');
  const kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => kill());
  let output = '';
  await new Promise((resolve) => {
    exited.then(resolve);
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        if (output.includes('Ready to accept connections')) resolve();
      });
    }
  });
  if (child.exitCode === null)
    return { port, dir, connect: connector(port), child, exited, kill, output: () => output };
  // Another test may have taken the port since it was found free.
  if (!settings.port && /already in use/.test(output)) return startProcess([program, ...words], settings);
  throw new Error(`${program} did not start:\n${output}`);
}

export const startRedis = (settings = {}) => startProcess(['redis-server'], settings);
export const startValkey = (settings = {}) => startProcess(['valkey-server'], settings);
export const startMayflyProcess = (settings = {}, nodeFlags = []) =>
  startProcess([process.execPath, ...nodeFlags, BIN], settings);

/** Declares the same tests for Mayfly and for the reference. They get a function that starts a server. */
export function onBoth(title, declare, reference = 'Redis') {
  describe(`${title}, on Mayfly`, () => declare(startMayfly));
  const [isThere, start] = reference === 'Redis' ? [hasRedis, startRedis] : [hasValkey, startValkey];
  describe.skipIf(!isThere)(`${title}, on ${reference}`, () => declare(start));
}
