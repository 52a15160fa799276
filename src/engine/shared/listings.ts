import type { Contributions } from '../modules/modules';
import type { Structure } from './structured-reply';

/** As MODULE LIST and HELLO show them. */
export function describeListings({ listings }: Contributions): Structure {
  return listings.map(({ name, version }) => ({ name, ver: version, path: '', args: [] }));
}
