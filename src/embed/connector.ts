import type { Duplex } from 'node:stream';

/** A class for ioredis's `Connector` option, which opens each of the client's connections with `open`. */
export function connectorFor(open: () => Duplex): new () => object {
  return class {
    private stream: Duplex | undefined;

    async connect(): Promise<Duplex> {
      this.stream = open();
      return this.stream;
    }

    check(): boolean {
      return true;
    }

    disconnect(): void {
      this.stream?.end();
    }
  };
}
