import { defineModule } from '../../engine/module';
import type { Host, Offers } from './host';
import { Notifications } from './key-events';
import { settings } from './settings';
import { SubkeyNotifications } from './subkey-events';

export const notifications = defineModule({
  name: 'notifications',
  settings,
  create: (engine: Host, { pubsub }: Offers) => ({
    keys: new Notifications(engine, pubsub),
    subkeys: new SubkeyNotifications(engine, pubsub),
  }),
});
