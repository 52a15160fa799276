import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host } from './host';
import { latencyStats, rates } from './info';
import { Monitoring } from './monitoring';
import { settings } from './settings';

export const monitoring = defineModule({
  name: 'monitoring',
  settings,
  create: (engine: Host) => new Monitoring(engine),
  commands,
  group: 'server',
  info: { Stats: rates, Latencystats: latencyStats },
  clientFlags: (state, client) => ({ O: state.isMonitor(client) }),

  start: ({ metrics }) => metrics.start(),
  stop: ({ metrics }) => metrics.stop(),
  resetStats({ metrics, slowWork }) {
    metrics.resetStats();
    slowWork.resetStats();
  },
});
