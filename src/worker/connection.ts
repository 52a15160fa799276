import type { RedisClient } from './api';
import { type Address, type Link, openLink } from './links';

/** The stream or the group is gone, as after FLUSHALL. */
export function isGroupMissing(error: unknown): boolean {
  return /^(NOGROUP|UNBLOCKED)/.test((error as Error).message);
}

export function isGroupThere(error: unknown): boolean {
  return /^BUSYGROUP/.test((error as Error).message);
}

/** Where to connect to: what the app's client was given, and for a cluster the nodes that were last seen. */
export interface Destination {
  readonly client: RedisClient;
  nodes: readonly Address[];
}

/**
 * A connection like the app's own, which opens on first use. The worker does its own reconnecting: a connection that
 * has failed is dropped, even for an error reply, since a READONLY means that the server is no longer the primary.
 */
export class Connection {
  private link: Link | undefined = undefined;
  private readonly waiting = new Set<(error: unknown) => void>();
  /** Changes with each failure: the nodes that the app named may have left, and the others may be out of reach. */
  private triesSeenNodes = false;

  /** `key` is the one that its commands are about, if any is. */
  constructor(
    private readonly destination: Destination,
    private readonly key?: string,
  ) {}

  /** Bulk strings come as Buffers. */
  send(...words: (string | number)[]): Promise<unknown> {
    return this.use((link) => link.send(words.map(String), this.key));
  }

  use<Result>(work: (link: Link) => Promise<Result>): Promise<Result> {
    this.link ??= this.open();
    const { link } = this;
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      work(link)
        .then(resolve, (error) =>
          this.link === link && !isGroupMissing(error) && !isGroupThere(error)
            ? this.fail(error)
            : reject(error),
        )
        .finally(() => this.waiting.delete(reject));
    });
  }

  /** Fails the commands that wait, which a client that is reconnecting would not. */
  drop(reason: unknown = new Error('The connection was closed')): void {
    const { link, waiting } = this;
    this.link = undefined;
    for (const reject of waiting) reject(reason);
    waiting.clear();
    link?.close();
  }

  private fail(error: unknown): void {
    this.triesSeenNodes = !this.triesSeenNodes;
    this.drop(error);
  }

  private open(): Link {
    const { client, nodes } = this.destination;
    const link = openLink(client, this.triesSeenNodes ? nodes : [], (error) => {
      if (this.link === link) this.fail(error);
    });
    return link;
  }
}
