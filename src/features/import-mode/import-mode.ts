// For tools that copy a live server into this one with ordinary commands. Such a copy lags, so a key could expire
// here just before the write arrives that has kept it alive there. As on a replica, due keys are therefore hidden
// but kept, and the tool's own connection still sees them.

import type { Client } from '../../engine/client';
import type { Uses } from '../../engine/module';
import { yesNo } from '../../engine/settings/setting';
import { ExpiryHold } from '../../store/expiry/expiry';

export const settings = {
  'import-mode': yesNo({
    summary: 'Whether expiry and eviction wait, while a tool copies a live server into this one.',
    default: false,
  }),
};

export type Host = Uses<'hooks' | 'keyspace' | 'dispatcher', typeof settings>;

export class ImportMode {
  readonly sources = new Set<Client>();
  /** For each of a source's commands that are running inside each other, what was due before it. */
  private readonly dueThrough: number[] = [];

  constructor(private readonly engine: Host) {
    const { config, hooks, keyspace, dispatcher } = engine;
    hooks.reset.add((client) => this.sources.delete(client));
    config.watch('import-mode', (isOn) => {
      keyspace.expiry.hold(ExpiryHold.Import, isOn);
      dispatcher.calling.toggle(this.calling, isOn);
      dispatcher.called.toggle(this.called, isOn);
      while (!isOn && this.dueThrough.length > 0) this.called();
    });
  }

  get isOn(): boolean {
    return this.engine.config.get('import-mode');
  }

  private readonly calling = ({ caller }: Client): void => {
    if (!this.sources.has(caller) && this.dueThrough.length === 0) return;
    const { storage } = this.engine.keyspace;
    this.dueThrough.push(storage.dueThrough);
    storage.dueThrough = -Infinity;
  };

  private readonly called = (): void => {
    const { storage } = this.engine.keyspace;
    storage.dueThrough = this.dueThrough.pop() ?? storage.dueThrough;
  };
}
