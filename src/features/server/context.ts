import type { Host } from './host';
import type { KeySizes } from './key-sizes';

export interface Context {
  readonly engine: Host;
  readonly keySizes: KeySizes;
}
