import type { Argument } from '../api';
import type { Instance } from './node';

const BATCH_KEYS = 1000;
const TIMEOUT_MS = 60_000;

/** Moves a slot key by key, with the commands that `redis-cli --cluster reshard` sends. */
export class SlotTransfer {
  constructor(
    private readonly slot: number,
    private readonly source: Instance,
    private readonly target: Instance,
    private readonly password: string,
  ) {}

  async open(): Promise<void> {
    const { source, target } = this;
    await this.setSlot(target, 'IMPORTING', source);
    await this.setSlot(source, 'MIGRATING', target);
  }

  async moveKeys(keys: readonly Argument[]): Promise<void> {
    const { host, port } = this.target.life.server;
    const login = this.password ? ['AUTH', this.password] : [];
    for (let i = 0; i < keys.length; i += BATCH_KEYS) {
      const batch = keys.slice(i, i + BATCH_KEYS);
      await this.source.life.server.call(
        'MIGRATE',
        host,
        port,
        '',
        0,
        TIMEOUT_MS,
        ...login,
        'KEYS',
        ...batch,
      );
    }
  }

  async moveAllKeys(): Promise<void> {
    const { slot, source } = this;
    while (source.life.control.countKeys(slot) > 0) {
      const keys = await source.life.server.callBuffer('CLUSTER', 'GETKEYSINSLOT', slot, BATCH_KEYS);
      if ((keys as Buffer[]).length === 0) return;
      await this.moveKeys(keys as Buffer[]);
    }
  }

  async close(): Promise<void> {
    const { source, target } = this;
    await this.setSlot(target, 'NODE', target);
    // With its last slot gone, it may be a replica already.
    await this.setSlot(source, 'NODE', target).catch(
      (error) => source.myself.isReplica || Promise.reject(error),
    );
  }

  private setSlot(instance: Instance, action: string, other: Instance): Promise<unknown> {
    return instance.life.server.call('CLUSTER', 'SETSLOT', this.slot, action, other.myself.id);
  }
}
