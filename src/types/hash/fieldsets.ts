// The lists of field names that a connection has prepared for HIMPORT SET.

import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { heapBytesOf } from '../../engine/clients/heap-allowance';
import type { Uses } from '../../engine/module';
import { Args } from '../../resp/args';

export type Host = Uses<'hooks' | 'allowance' | 'effects'>;

/** What the objects for one field take, besides its name. */
const FIELD_OVERHEAD_BYTES = 96;

const DUPLICATE_FIELD = new ReplyError('ERR duplicate field name in fieldset');

export interface Fieldset {
  /** In the order in which Redis lists them: by length, then by bytes. `position` is that of the field's value. */
  readonly fields: readonly { readonly name: Slice; readonly position: number }[];
  readonly heapBytes: number;
}

function compareNames(a: Slice, b: Slice): number {
  return a.length - b.length || a.compare(b);
}

export class Fieldsets {
  private readonly byClient = new Map<Client, Map<string, Fieldset>>();
  /** The client of a script that has prepared some, which last only as long as the script. */
  private script: Client | undefined = undefined;

  constructor(private readonly engine: Host) {
    engine.hooks.reset.add((client) => void this.discardAll(client));
  }

  get(client: Client, name: Slice): Fieldset | undefined {
    return this.byClient.get(client)?.get(name.toString());
  }

  /** If it throws, a fieldset of that name stays as it was. */
  prepare(client: Client, name: Slice, names: Slice[]): void {
    const heapBytes = names.reduce(
      (sum, { length }) => sum + FIELD_OVERHEAD_BYTES + length,
      heapBytesOf(name),
    );
    this.engine.allowance.check(client, heapBytes);
    const fields = new Args(names).copy().items.map((copy, position) => ({ name: copy, position }));
    fields.sort((a, b) => compareNames(a.name, b.name));
    if (fields.some((field, i) => i > 0 && field.name.equals(fields[i - 1].name))) throw DUPLICATE_FIELD;

    this.discard(client, name);
    this.engine.allowance.take(client, heapBytes);
    const own = this.byClient.get(client) ?? new Map<string, Fieldset>();
    this.byClient.set(client, own.set(name.toString(), { fields, heapBytes }));
    if (client.kind !== 'script') return;
    this.script = client;
    this.engine.effects.unitEnding.add(this.endScript);
  }

  discard(client: Client, name: Slice): boolean {
    const fieldset = this.get(client, name);
    if (!fieldset) return false;
    this.byClient.get(client)?.delete(name.toString());
    this.engine.allowance.giveBack(client, fieldset.heapBytes);
    return true;
  }

  /** Returns how many there were. */
  discardAll(client: Client): number {
    const own = this.byClient.get(client);
    if (!own) return 0;
    for (const { heapBytes } of own.values()) this.engine.allowance.giveBack(client, heapBytes);
    this.byClient.delete(client);
    return own.size;
  }

  private readonly endScript = (): void => {
    this.discardAll(this.script as Client);
    this.engine.effects.unitEnding.toggle(this.endScript, false);
  };
}
