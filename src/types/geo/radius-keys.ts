import type { KeyRef } from '../../engine/commands/key-specs';
import type { Args } from '../../resp/args';

/** What GEORADIUS and its kin search around. */
export type Centre = 'member' | 'longitude latitude';

export function optionsIndexFor(centre: Centre): number {
  return centre === 'member' ? 5 : 6;
}

/** Only the last STORE or STOREDIST counts, which no key specification can say. */
export function findRadiusKeys(args: Args, optionsAt: number): KeyRef[] {
  const keys: KeyRef[] = [{ index: 1, use: 'RO access' }];
  for (let i = optionsAt; i + 1 < args.count; i++) {
    if (args.is(i, 'STORE') || args.is(i, 'STOREDIST')) keys[1] = { index: ++i, use: 'OW update' };
  }
  return keys;
}
