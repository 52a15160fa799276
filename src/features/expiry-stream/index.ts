import { defineModule } from '../../engine/module';
import { ExpiryStream } from './expiry-stream';
import type { Host } from './host';
import { settings } from './settings';

export const expiryStream = defineModule({
  name: 'expiry-stream',
  settings,
  create: (engine: Host) => new ExpiryStream(engine),
  info: { Stats: (stream) => stream.stats },
  resetStats: (stream) => stream.resetStats(),
});
