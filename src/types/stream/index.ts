import { defineModule } from '../../engine/module';
import * as commands from './commands';
import { Sweeper, type SweeperHost } from './idempotence/sweeper';
import { settings } from './settings';
import { STREAM } from './type';

export const streams = defineModule({
  name: 'stream',
  types: [STREAM],
  settings,
  commands,
  categories: ['stream'],
  create: (engine: SweeperHost) => new Sweeper(engine),
  stop: (sweeper) => sweeper.stop(),
});
