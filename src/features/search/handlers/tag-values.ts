import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { TagIndex } from '../indexing/tag-index';
import { FieldType } from '../schema/definition';
import type { Search } from '../search';

export function tagVals(client: Client, args: Args, search: Search): void {
  const { reply } = client;
  const index = search.open(client, args.text(1));
  const field = index.field(args.text(2));
  if (!field) throw new ReplyError('No such field');
  if (field.type !== FieldType.Tag) throw new ReplyError('Not a tag field');
  const { terms } = index.contents.partOf(field).index as TagIndex;
  const { liveness } = index;
  const opened = reply.open();
  let count = 0;
  for (const id of terms.matching({ prefix: Slice.empty(), test: () => true }, () => {})) {
    if (liveness && !terms.someDoc(id, liveness)) continue;
    reply.bulk(terms.nameOf(id));
    count++;
  }
  reply.close(opened, 'set', count);
}
