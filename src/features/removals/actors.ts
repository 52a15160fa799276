import { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';

const MAX_NAME_BYTES = 64;

/** A client as it was when it removed something. It outlives the connection, and holds none of its memory. */
export interface Actor {
  readonly id: number;
  readonly address: string;
  readonly name: string;
  readonly user: string;
}

interface Sighting {
  readonly actor: Actor;
  readonly name: string;
  readonly user: string;
}

/** Makes one `Actor` for each client, and another only when its name or user changes. */
export class Actors {
  private readonly sightings = new WeakMap<Client, Sighting>();

  of(client: Client): Actor {
    const { id, link, name, userName: user } = client;
    const known = this.sightings.get(client);
    if (known?.name === name && known.user === user) return known.actor;
    const actor = { id, address: link?.address ?? '', name: cut(name), user: cut(user) };
    this.sightings.set(client, { actor, name, user });
    return actor;
  }
}

/** Through bytes, since a substring would keep the whole string alive. */
function cut(name: string): string {
  return name.length > MAX_NAME_BYTES ? Slice.of(name.slice(0, MAX_NAME_BYTES)).toString() : name;
}
