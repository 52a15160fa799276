import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { memoryCounters, memoryUse } from './info';
import { MemoryControl } from './memory-control';
import { settings } from './settings';

export const memory = defineModule({
  name: 'memory',
  settings,
  create: (engine: Host, offers: Offers) => new MemoryControl(engine, offers),
  commands,
  group: 'server',
  info: { Memory: memoryUse, Stats: memoryCounters },
  snapshot: {
    save: ({ engine }) => ({ keepsUse: /lru|lrm|lfu/.test(engine.config.get('maxmemory-policy')) }),
  },
  stop: (control) => control.stop(),
  resetStats: (control) => control.resetStats(),
});
