// Keeps nodes.conf in step with the topology. Where Redis exits when it cannot write the file, this node holds back
// what it could not stand by after a restart, and tries again at each tick.

import { StartupError } from '../../../base/errors';
import { reasonOf } from '../../../engine/shared/failures';
import { formatNodesFile, loadNodesFile } from '../topology/nodes-file';
import { Save } from '../topology/topology';
import type { Context } from './context';
import type { Links } from './links';
import { PacketType } from './packet';

export class Keeper {
  private isFailing = false;

  constructor(
    private readonly context: Context,
    private readonly links: Links,
  ) {}

  load(): void {
    const { topology, store, config, random } = this.context;
    try {
      loadNodesFile(topology, store?.read() ?? '', config.get('tls-cluster'), random);
    } catch (error) {
      throw new StartupError(`Cannot load ${store?.path}: ${reasonOf(error)}`);
    }
  }

  /** Throws if it cannot. */
  save(): void {
    const { topology, store, config, log } = this.context;
    store?.write(formatNodesFile(topology, config.get('tls-cluster'), (node) => this.links.isUp(node)));
    topology.unsaved = Save.Never;
    if (this.isFailing) log.info(`${store?.path} can be written again`);
    this.isFailing = false;
  }

  /** Saves if there is a change that is at least this urgent. */
  saveChanges(urgency: Save): void {
    const { topology, store, log } = this.context;
    if (topology.unsaved < urgency || (this.isFailing && urgency === Save.Now)) return;
    try {
      this.save();
    } catch (error) {
      if (!this.isFailing) log.warn(`Cannot write ${store?.path}: ${reasonOf(error)}`);
      this.isFailing = true;
    }
  }

  readonly mayLeave = (type: PacketType): boolean => {
    const { topology, config } = this.context;
    if (topology.unsaved < Save.Now) return true;
    const isElectoral = type === PacketType.Vote || type === PacketType.VoteRequest;
    return !isElectoral && config.get('cluster-config-save-behavior') === 'best-effort';
  };
}
