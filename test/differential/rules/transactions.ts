import { stepsFrom } from '../compare';

const WATCHED_KEYS = 2;

/** Transactions made of other rules' commands, which must compare exactly and not wait. */
export function transactionRules(rules, family) {
  const commands = (g, most) => [...stepsFrom(rules, g, g.int(0, most))];
  const watch = (g) => ['WATCH', g.some(1, WATCHED_KEYS, () => g.key(family))];
  const misuse = (g) =>
    g.chance(0.15) ? [g.pick(['MULTI'], watch(g), ['UNWATCH'], ['NOSUCH'], ['EXEC', 'x'])] : [];
  const transaction = (g) => [
    ['MULTI'],
    ...commands(g, 4),
    ...misuse(g),
    [g.chance(0.9) ? 'EXEC' : 'DISCARD'],
  ];
  return [
    (g) => ({ steps: transaction(g) }),
    (g) => ({ steps: [watch(g), ...commands(g, 2), ...transaction(g)] }),
    (g) => g.pick(watch(g), ['UNWATCH'], ['EXEC'], ['DISCARD']),
    (g) => g.pick(['SWAPDB', 0, 1], ['SELECT', g.int(0, 1)], g.chance(0.2) ? ['FLUSHDB'] : ['DBSIZE']),
  ];
}
