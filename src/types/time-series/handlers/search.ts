import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Command } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Context } from '../context';
import type { Filter } from '../labels/filter';
import { findSeries } from '../labels/lookup';
import type { Series } from '../series';

const NO_PERMISSION = new ReplyError(
  "NOPERM TSDB: current user doesn't have read permission to one or more keys that match the specified filter",
);

/** A request for the series that match a filter. */
export class Search {
  constructor(
    private readonly name: string,
    private readonly client: Client,
    private readonly args: Args,
    private readonly context: Context,
  ) {}

  all(filter: Filter | undefined): Series[] {
    this.context.cluster.forbidPartial(this.name.toUpperCase());
    return findSeries(this.client.db, filter);
  }

  readable(all: Series[]): Series[] {
    const { acl, registry } = this.context;
    const mayRead = acl.keyFilter(this.client, registry.named(this.name) as Command, this.args);
    return mayRead ? all.filter(({ entry }) => mayRead(entry.key)) : all;
  }

  /** For a command that reads their samples. */
  open(filter: Filter): Series[] {
    const all = this.all(filter);
    if (this.readable(all).length < all.length) throw NO_PERMISSION;
    for (const { entry } of all) this.client.db.keyspace.access.touch(entry);
    return all;
  }
}
