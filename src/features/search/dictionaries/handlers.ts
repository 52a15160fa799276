import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Search } from '../search';

export function dictadd({ reply }: Client, args: Args, { dictionaries, engine }: Search): void {
  const added = dictionaries.add(args.text(1), args.range(2));
  engine.keyspace.changes += added;
  reply.integer(added);
}

export function dictdel({ reply }: Client, args: Args, { dictionaries, engine }: Search): void {
  const deleted = dictionaries.delete(args.text(1), args.range(2));
  engine.keyspace.changes += deleted;
  reply.integer(deleted);
}

export function dictdump({ reply }: Client, args: Args, { dictionaries }: Search): void {
  const words = dictionaries.words(args.text(1)) ?? [];
  reply.set(words.length);
  for (const word of words) reply.text(word);
}
