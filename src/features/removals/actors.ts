import { Slice } from '../../base/bytes/slice';
import type { Client, Identity } from '../../engine/client';

const MAX_NAME_BYTES = 64;

/** A client as it was when it removed something. It outlives the connection, and holds none of its memory. */
export interface Actor {
  readonly id: number;
  readonly address: string;
  readonly name: string;
  readonly user: string;
}

/** Makes one `Actor` for each client, and another only when its name or user changes. */
export class Actors {
  private readonly known = new WeakMap<Identity, Actor>();

  of({ id, link, identity }: Client): Actor {
    let actor = this.known.get(identity);
    if (!actor) {
      actor = { id, address: link?.address ?? '', name: cut(identity.name), user: cut(identity.userName) };
      this.known.set(identity, actor);
    }
    return actor;
  }
}

/** Through bytes, since a substring would keep the whole string alive. */
function cut(name: string): string {
  return name.length > MAX_NAME_BYTES ? Slice.of(name.slice(0, MAX_NAME_BYTES)).toString() : name;
}
