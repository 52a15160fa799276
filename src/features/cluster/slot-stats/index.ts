import { once } from '../../../base/once';
import { DATALESS, subcommand } from '../../../engine/command';
import { defineModule } from '../../../engine/module';
import { VARYING } from '../../../engine/shared/administration';
import { enabled } from '../declare';
import type { Host, Offers } from './host';
import { settings } from './settings';
import type { SlotStats } from './slot-stats';

const code = once((): typeof import('./slot-stats') => require('./slot-stats'));

const report = subcommand<SlotStats | undefined>({
  syntax: 'CLUSTER SLOT-STATS <SLOTSRANGE start-slot end-slot | ORDERBY metric [LIMIT limit] [ASC | DESC]>',
  summary: "Returns the keys, memory, time and traffic of this shard's slots.",
  flags: DATALESS,
  tips: [VARYING, 'request_policy:all_shards'],
  run: (client, args, stats) => enabled(stats).report(client, args),
});

export const slotStats = defineModule({
  name: 'slot-stats',
  group: 'cluster',
  settings,
  create: (engine: Host, offers: Offers) =>
    offers.routing && new (code().SlotStats)(engine, offers, offers.routing),
  commands: { report },
  resetStats: (stats) => stats?.usage.reset(),
});
