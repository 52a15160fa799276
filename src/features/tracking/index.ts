import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { settings } from './settings';
import { Tracking } from './tracking';

export const tracking = defineModule({
  name: 'tracking',
  settings,
  create: (engine: Host, offers: Offers) => new Tracking(engine, offers),
  commands,
  group: 'connection',
  categories: ['connection'],
  info: {
    Clients: ({ trackers }) => ({ tracking_clients: trackers.size }),
    Stats: ({ table, broadcasts }) => ({
      tracking_total_keys: table.size,
      tracking_total_items: table.items,
      tracking_total_prefixes: broadcasts.prefixCount,
    }),
  },
  clientFields: ({ trackers }, { id }) => ({ redir: trackers.get(id)?.options.redirect ?? -1 }),
  clientFlags({ trackers }, { id }) {
    const tracker = trackers.get(id);
    return { t: tracker, R: tracker?.isRedirectBroken, B: tracker?.options.mode === 'bcast' };
  },
  stop: (state) => state.stop(),
});
