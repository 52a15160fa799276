// One node of `mayflydb cluster`, in a process that the launcher has started.

import { StartupError } from '../../base/errors';
import type { Log } from '../../base/log';
import { sleep } from '../../base/time/real-time';
import { addressOf } from '../../embed/address';
import { ConfigError } from '../../engine/settings/config';
import type { Control } from '../../features/cluster/control/control';
import { createConfig, type Server } from '../../server';
import { openLog } from '../log';
import { createServer } from '../serve';
import { showServer } from '../title';
import type { Order, Report, SettingList, Whereabouts } from './messages';

const JOIN_POLL_MS = 20;

function report(message: Report): Promise<unknown> {
  // It fails only if the launcher is gone, which ends this node anyway.
  return new Promise((resolve) => process.send?.(message, resolve));
}

class Node {
  private readonly server: Server;
  private readonly started: Promise<Whereabouts>;
  private hasJoined = false;

  constructor(name: string, settings: SettingList) {
    const config = createConfig();
    for (const [setting, value] of settings) config.set(setting as 'dir', value as string);
    showServer(config, []);
    const server = createServer(config, this.logAs(name, openLog(config)));
    server.engine.hooks.shutdown.add(() => process.channel?.unref());
    this.server = server;
    this.started = server.start().then(() => {
      const { id, tcpPort: port, tlsPort, busPort } = this.control.topology.myself;
      return { id, host: addressOf(server, config).host, port, tlsPort, busPort };
    });
  }

  async announce(): Promise<void> {
    await report({ kind: 'listening', whereabouts: await this.started });
  }

  /** The others may have new ports since nodes.conf was written. One that the cluster has forgotten stays out. */
  async join(nodes: readonly Whereabouts[]): Promise<void> {
    const { engine } = this.server;
    const { topology, bus, side, config } = this.control;
    const { myself } = topology;
    const peers = nodes.filter(({ id }) => id !== myself.id && topology.nodes.has(id));
    engine.turn(() => {
      if (myself.ip === '') topology.relocate(myself, { ...myself, ip: nodes[0].host });
      for (const { host, port, tlsPort, busPort } of peers)
        bus.membership.meet(host, config.get('tls-cluster') ? tlsPort : port, busPort);
      this.control.apply();
    });
    const isHeard = ({ id }: Whereabouts): boolean => topology.nodes.get(id)?.heardAt !== 0;
    while (!(topology.isUp && peers.every(isHeard) && (myself.isPrimary || side.isFollowing))) {
      if (this.server.isClosed) return;
      await sleep(JOIN_POLL_MS);
    }
    this.hasJoined = true;
    await report({ kind: 'joined' });
  }

  stop(signal: 'SIGINT' | 'SIGTERM'): void {
    this.server.shutdown.signal(signal);
  }

  private get control(): Control {
    return this.server.clusterControl as Control;
  }

  /** Until the cluster stands, the launcher's lines tell the story. Programs wait for its "Ready". */
  private logAs(name: string, log: Log): Log {
    return {
      debug: (message) => log.debug(`${name}: ${message}`),
      info: (message) => log[this.hasJoined ? 'info' : 'debug'](`${name}: ${message}`),
      warn: (message) => log.warn(`${name}: ${message}`),
      error: (details, message) => log.error(details, `${name}: ${message}`),
    };
  }
}

async function fail(error: unknown): Promise<never> {
  if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
  await report({ kind: 'failed', reason: error.message });
  process.exit(1);
}

/** Takes the launcher's orders. If the launcher is killed, the node shuts down. */
export async function runNode(): Promise<number> {
  let node: Node | undefined;
  const obey = async (order: Order): Promise<void> => {
    if (order.kind === 'join') return node?.join(order.nodes);
    if (order.kind === 'stop') return node?.stop(order.signal);
    node = new Node(order.name, order.settings);
    return node.announce();
  };
  process.on('message', (order: Order) => obey(order).catch(fail));
  process.on('disconnect', () => node?.stop('SIGTERM'));
  return 0;
}
