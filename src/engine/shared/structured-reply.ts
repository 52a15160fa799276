import type { ReplyWriter } from '../../resp/writer';

/** A simple string, where a plain one would be sent as bulk. */
export class Status {
  constructor(readonly text: string) {}
}

/** A double, where a plain number would be sent as an integer. */
export class Double {
  constructor(readonly value: number) {}
}

/** A reply as data, for descriptions that are too rare to need speed. An object is a map. */
export type Structure =
  | string
  | number
  | boolean
  | null
  | Status
  | Double
  | readonly Structure[]
  | Set<Structure>
  | { readonly [field: string]: Structure | undefined };

/** Leaves out the fields that are undefined. `names` is the kind of string that their names are sent as. */
export function writeStructure(
  reply: ReplyWriter,
  value: Structure,
  names: 'text' | 'simple' = 'text',
): void {
  if (value === null) reply.nil();
  else if (typeof value === 'string') reply.text(value);
  else if (typeof value === 'number') reply.integer(value);
  else if (typeof value === 'boolean') reply.boolean(value);
  else if (value instanceof Status) reply.simple(value.text);
  else if (value instanceof Double) reply.double(value.value);
  else if (value instanceof Set || Array.isArray(value)) {
    if (value instanceof Set) reply.set(value.size);
    else reply.array(value.length);
    for (const item of value) writeStructure(reply, item, names);
  } else {
    const fields = Object.entries(value).filter(([, item]) => item !== undefined);
    reply.map(fields.length);
    for (const [name, item] of fields) {
      reply[names](name);
      writeStructure(reply, item as Structure, names);
    }
  }
}
