import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Context, Host, Offers } from './host';

export const connection = defineModule({
  name: 'connection',
  create: (engine: Host, offers: Offers): Context => ({ engine, ...offers }),
  commands,
  categories: ['connection'],
});
