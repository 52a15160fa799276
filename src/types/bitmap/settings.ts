import { type ValuesOf, yesNo } from '../../engine/settings/setting';
import type { Database } from '../../store/database';

export const settings = {
  'bitmap-default-roaring': yesNo({
    summary:
      'Whether SETBIT, BITFIELD and BITOP write compressed bitmaps, which string commands cannot read.',
    default: false,
  }),
};

export function limitsOf({
  keyspace,
}: Database): ValuesOf<typeof settings> & { readonly 'proto-max-bulk-len': number } {
  return keyspace.storage.limits as ReturnType<typeof limitsOf>;
}

/** A log or a primary says for itself what is to be compressed. */
export function compressesByDefault(db: Database): boolean {
  return limitsOf(db)['bitmap-default-roaring'] && !db.keyspace.replaying;
}
