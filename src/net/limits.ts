import type { Engine } from '../engine/engine';

/** The settings that bound each connection, kept where they are quick to read. */
export class Limits {
  maxBulkBytes = 0;
  maxInputBytes = 0;

  constructor({ config }: Engine) {
    config.watch('proto-max-bulk-len', (bytes) => {
      this.maxBulkBytes = bytes;
    });
    config.watch('client-query-buffer-limit', (bytes) => {
      this.maxInputBytes = bytes;
    });
  }
}
