import { differential } from './compare';
import { expiryRules } from './rules/keys';
import { transactionRules } from './rules/transactions';

const key = (g) => g.key('list');
const commands = [
  (g) => ['RPUSH', key(g), g.value()],
  (g) => [g.pick('LPOP', 'LLEN', 'DEL', 'INCR', 'PERSIST'), key(g)],
  (g) => ['LREM', key(g), 0, g.value()],
  (g) => ['LTRIM', key(g), 0, g.int(0, 5)],
  (g) => [g.pick('RPOPLPUSH', 'RENAME'), key(g), key(g)],
  (g) => ['PEXPIREAT', key(g), g.time('PXAT')],
];

differential('transactions', [...transactionRules(commands, 'list'), ...expiryRules('list')], { steps: 300 });
