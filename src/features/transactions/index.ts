import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host } from './host';
import { queueOf } from './queue';
import { Transactions } from './transactions';

export const transactions = defineModule({
  name: 'transactions',
  create: (engine: Host) => new Transactions(engine),
  commands,
  categories: ['transaction'],
  info: {
    Clients: ({ watches, keys }) => ({ watching_clients: watches.size, total_watched_keys: keys.size }),
  },
  clientFields: ({ watches }, client) => ({
    multi: queueOf(client)?.requests.length ?? -1,
    watch: watches.get(client)?.keys.size ?? 0,
  }),
  clientFlags: ({ watches }, client) => ({ x: client.transaction, d: watches.get(client)?.isBroken }),
});
