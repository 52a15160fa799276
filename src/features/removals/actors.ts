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
  private last: Sighting | undefined = undefined;

  of(client: Client): Actor {
    const { last } = this;
    return last?.actor.id === client.id && stillHolds(last, client) ? last.actor : this.turnTo(client);
  }

  private turnTo(client: Client): Actor {
    this.last = this.sightings.get(client);
    if (!this.last || !stillHolds(this.last, client)) {
      const { id, link, name, userName: user } = client;
      this.last = {
        actor: { id, address: link?.address ?? '', name: cut(name), user: cut(user) },
        name,
        user,
      };
      this.sightings.set(client, this.last);
    }
    return this.last.actor;
  }
}

function stillHolds({ name, user }: Sighting, client: Client): boolean {
  return name === client.name && user === client.userName;
}

/** Through bytes, since a substring would keep the whole string alive. */
function cut(name: string): string {
  return name.length > MAX_NAME_BYTES ? Slice.of(name.slice(0, MAX_NAME_BYTES)).toString() : name;
}
