import { defineModule } from '../../engine/module';
import type { Host, Offers } from './host';
import { Network } from './network';
import { settings } from './settings';

export const network = defineModule({
  name: 'network',
  settings,
  create: (engine: Host, offers: Offers) => new Network(engine, offers),
  info: {
    Server: ({ engine }) => ({ tcp_port: engine.config.get('port') }),
    Clients: ({ engine }) => ({ maxclients: engine.config.get('maxclients') }),
  },
  start: ({ listeners }) => listeners.start(),
  stop: (state) => state.stop(),
});
