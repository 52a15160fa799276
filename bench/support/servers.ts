// The servers under test, each a process pinned to one core. The load comes from the other.

import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Wire } from '../../test/support/wire';

export const ROOT: string = join(__dirname, '../..');
export const SERVER_CORE = '0';
export const CLIENT_CORE = '1';
export const BOTH_CORES: string = `${SERVER_CORE},${CLIENT_CORE}`;

export type ServerName = 'Mayfly' | 'Redis' | 'Valkey' | `Mayfly on Node ${number}`;
/** As in redis.conf. */
export type Settings = Readonly<Record<string, string | number | readonly string[]>>;

const running = new Set<RunningServer>();
process.on('exit', () => {
  for (const server of running) server.child.kill('SIGKILL');
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export class RunningServer {
  private readonly wires: Wire[] = [];

  constructor(
    readonly name: ServerName,
    readonly port: number,
    readonly dir: string,
    readonly child: ChildProcess,
  ) {}

  async connect(protocol: 2 | 3 = 2): Promise<Wire> {
    const wire = await Wire.connect(this.port, protocol);
    this.wires.push(wire);
    return wire;
  }

  /** One command on a connection of its own. An error reply ends the benchmark. */
  async call(...words: (string | number)[]): Promise<unknown> {
    const wire = await Wire.connect(this.port);
    const reply = await wire.call(...words).finally(() => wire.close());
    if (reply?.error) throw new Error(`${this.name}: ${words[0]}: ${reply.error}`);
    return reply;
  }

  /** All sections would have Mayfly count its keys by size in the background, while it is being timed. */
  async info(field: string, section: string): Promise<number> {
    return Number(new RegExp(`^${field}:(.*)$`, 'm').exec(String(await this.call('INFO', section)))?.[1]);
  }

  /** CPU time of all its threads, in and out of the kernel, as the kernel counts it. */
  cpuNs(): number {
    const tasks = `/proc/${this.child.pid}/task`;
    const times = readdirSync(tasks).map((task) =>
      parseInt(readFileSync(`${tasks}/${task}/schedstat`, 'utf8'), 10),
    );
    return times.reduce((sum, time) => sum + time, 0);
  }

  residentBytes(): number {
    return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${this.child.pid}/status`, 'utf8'))?.[1]) * 1024;
  }

  async stop({ keepData = false } = {}): Promise<void> {
    for (const wire of this.wires) wire.close();
    // Node writes its profile only on a clean exit.
    const signal = this.child.spawnargs.includes('--cpu-prof') ? 'SIGTERM' : 'SIGKILL';
    if (this.child.kill(signal)) await once(this.child, 'close');
    running.delete(this);
    if (!keepData) rmSync(this.dir, { recursive: true, force: true });
  }
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

export function isMayfly(name: string): boolean {
  return name.startsWith('Mayfly');
}

export function isInstalled(name: ServerName): boolean {
  return !spawnSync(`${name.toLowerCase()}-server`, ['--version']).error;
}

/** `node` is the command that runs Mayfly: a Node binary and its flags. */
export function commandOf(name: ServerName, node: readonly string[]): string[] {
  return isMayfly(name) ? [...node, join(ROOT, 'bin/mayflydb.js')] : [`${name.toLowerCase()}-server`];
}

export async function launch(
  name: ServerName,
  node: readonly string[],
  settings: Settings,
): Promise<RunningServer> {
  const port = Number(settings.port ?? (await freePort()));
  const dir = String(settings.dir ?? mkdtempSync(join(tmpdir(), 'mayfly-bench-')));
  const all = { bind: '127.0.0.1', save: '', 'enable-debug-command': 'yes', ...settings, port, dir };
  const flags = Object.entries(all).flatMap(([flag, value]) => [`--${flag}`, ...[value].flat().map(String)]);
  const child = spawn('taskset', ['-c', SERVER_CORE, ...commandOf(name, node), ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const server = new RunningServer(name, port, dir, child);
  running.add(server);
  await new Promise<void>((resolve, reject) => {
    let output = '';
    child.on('close', () => reject(new Error(`${name} did not start:\n${output}`)));
    child.stdout.on('data', (chunk: Buffer) => {
      output += chunk;
      if (chunk.includes('Ready to accept connections')) resolve();
    });
  });
  return server;
}
