import { once } from '../../../base/once';
import { defineModule } from '../../../engine/module';
import * as commands from './commands';
import type { Host, Offers } from './host';
import { settings } from './settings';

const code = once((): typeof import('./routing') => require('./routing'));

export const routing = defineModule({
  name: 'routing',
  group: 'cluster',
  settings,
  create(engine: Host, offers: Offers) {
    const { member } = offers.cluster;
    return member && new (code().Routing)(engine, offers, member);
  },
  commands,
  stop: (state) => state?.trimmer.cancel(),
});
