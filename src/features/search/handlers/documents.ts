// The commands of RediSearch 1 that clients still send. A document is its key.

import type { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { SearchIndex } from '../indexing/search-index';
import type { Search } from '../search';
import { NO_ID } from '../storage/names';
import { writeValue } from './replies';

function writeDocument(reply: ReplyWriter, index: SearchIndex, key: Slice): void {
  const source = index.contents.documents.find(key) === NO_ID ? undefined : index.source(key);
  if (!source) return reply.nil();
  const opened = reply.open();
  let count = 0;
  source.loadAll(1, (name, value) => {
    if (index.definition.isHidden(name)) return;
    reply.text(name);
    writeValue(reply, value, false);
    count += 2;
  });
  reply.close(opened, 'array', count);
}

export function get(client: Client, args: Args, search: Search): void {
  writeDocument(client.reply, search.open(client, args.text(1)), args.key(2));
}

export function mget(client: Client, args: Args, search: Search): void {
  const index = search.open(client, args.text(1));
  client.reply.array(args.count - 2);
  for (const key of args.range(2)) writeDocument(client.reply, index, key);
}

export function del(client: Client, args: Args, search: Search): void {
  const index = search.open(client, args.text(1));
  search.checkAccess(client, index, true);
  const { db, contents } = index;
  const wasThere = contents.documents.find(args.key(2)) !== NO_ID && db.delete(args.key(2));
  if (wasThere) client.effects.rewrite(db, 'DEL', args.key(2));
  client.reply.flag(wasThere);
}
