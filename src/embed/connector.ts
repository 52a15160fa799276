import type { Duplex } from 'node:stream';
import { setImmediate } from '../base/time/real-time';

interface ClientOptions {
  readonly host?: string;
  readonly port?: number;
}

/** A class for ioredis's `Connector` option, which opens each of the client's connections with `open`. */
export function connectorFor(
  open: (options: ClientOptions) => Duplex | Promise<Duplex>,
): new (
  options?: ClientOptions,
) => object {
  return class {
    private stream: Duplex | undefined;
    private isWanted = false;

    constructor(private readonly options: ClientOptions = {}) {}

    async connect(): Promise<Duplex> {
      this.isWanted = true;
      const stream = await open(this.options);
      this.stream = stream;
      // For a stream that is connected already, ioredis waits on `process.nextTick`, which Jest fakes.
      const socketLike = Object.assign(stream, { connecting: true, setTimeout: () => stream });
      setImmediate(() => {
        socketLike.connecting = false;
        if (!this.isWanted) stream.end();
        if (!stream.destroyed) stream.emit('connect');
      });
      return stream;
    }

    check(): boolean {
      return true;
    }

    disconnect(): void {
      this.isWanted = false;
      this.stream?.end();
    }
  };
}
