// Starts a process for each node, introduces them to each other, and stays until all have ended.
//
// It starts none again: a primary that came back empty before its failover would empty its replicas too.

import type { Log } from '../../base/log';
import { formatAddress } from '../../platform/network/peer';
import { shutDownOnSignals } from '../../platform/process/signals';
import type { ServerConfig } from '../../server';
import { flagsForSharingCores } from '../tuning';
import { Child } from './child';
import { namesFor } from './folders';
import type { Whereabouts } from './messages';
import { settingsFor } from './node-settings';
import type { Shape } from './shape';

function endpointOf({ host, port, tlsPort }: Whereabouts): string {
  return formatAddress(host, port || tlsPort);
}

export class Launcher {
  private children: Child[] = [];
  private isStopping = false;

  constructor(
    private readonly config: ServerConfig,
    private readonly log: Log,
    private readonly shape: Shape,
  ) {}

  /** Gives the nodes once they serve, or nothing if a signal came first. If one does not start, none is left. */
  async start(): Promise<Whereabouts[] | undefined> {
    const names = namesFor(this.shape);
    const settings = names.map((name, i) => settingsFor(this.config, i, name));
    shutDownOnSignals(this.log, (signal) => this.stop(signal));
    this.children = names.map((name) => new Child(name, flagsForSharingCores(names.length)));
    for (const [i, child] of this.children.entries())
      child.tell({ kind: 'start', name: child.name, settings: settings[i] });
    try {
      return await this.form();
    } catch (error) {
      if (this.isStopping) return undefined;
      this.stop('SIGTERM');
      await Promise.all(this.children.map(({ ended }) => ended));
      throw error;
    }
  }

  /** Gives the exit status once all nodes have ended. */
  async watch(): Promise<number> {
    const follow = async ({ name, ended }: Child): Promise<boolean> => {
      const reason = await ended;
      if (reason === undefined) return true;
      const isFatal = this.shape.replicas === 0 && !this.isStopping;
      this.log.warn(`${name}: ${reason}${isFatal ? '. It has no replica, so all nodes are shut down' : ''}`);
      if (isFatal) this.stop('SIGTERM');
      return false;
    };
    return (await Promise.all(this.children.map(follow))).every(Boolean) ? 0 : 1;
  }

  private async form(): Promise<Whereabouts[]> {
    const { children, log } = this;
    let count = 0;
    const greet = async ({ name, pid, listening }: Child): Promise<Whereabouts> => {
      const node = await listening;
      log.info(`[${++count}/${children.length}] ${name} is at ${endpointOf(node)}, as process ${pid}`);
      return node;
    };
    const nodes = await Promise.all(children.map(greet));
    log.info('Waiting until the nodes have found each other, and all slots are served');
    for (const child of children) child.tell({ kind: 'join', nodes });
    await Promise.all(children.map(({ joined }) => joined));
    log.info(`Listening on ${nodes.map(endpointOf).join(', ')}`);
    return nodes;
  }

  private stop(signal: 'SIGINT' | 'SIGTERM'): void {
    this.isStopping = true;
    for (const child of this.children) child.tell({ kind: 'stop', signal });
  }
}
