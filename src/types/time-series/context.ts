import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import type { Command } from '../../engine/command';
import type { Config } from '../../engine/settings/config';
import type { Args } from '../../resp/args';
import type { Defaults } from './settings';

export interface Host {
  readonly config: Config<Defaults>;
  readonly registry: { named(name: string): Command | undefined };
}

/** Parts of `AclOffer` and `ClusterOffer`, which are in a layer that types cannot import. */
export interface Offers {
  readonly acl: {
    keyFilter(client: Client, command: Command, args: Args): ((key: Slice) => boolean) | undefined;
  };
  readonly cluster: {
    readonly isEnabled: boolean;
    slotOf(key: Slice): number;
    forbidPartial(commandName: string): void;
  };
}

export type Context = Host & Offers;
