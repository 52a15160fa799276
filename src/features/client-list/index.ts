import { defineModule } from '../../engine/module';
import { ClientList } from './description';
import type { Host } from './host';

export const clientList = defineModule({
  name: 'client-list',
  create: (engine: Host) => new ClientList(engine),
});
