import { differential } from './compare';
import { expiryRules } from './rules/keys';
import { crowdRules, idempotenceRules, streamRules } from './rules/streams';

const gaps = { gaps: true };
const withExpiry = (rules) => [...rules, ...rules, ...rules, ...expiryRules('stream')];

differential('small streams', withExpiry(streamRules(0n, gaps)), {
  settings: { 'stream-node-max-entries': 4 },
});
differential('large streams', withExpiry(streamRules(1_700_000_000_000n, gaps)), { spread: 160, steps: 250 });
differential('streams whose IDs pass 2^53', streamRules(2n ** 53n - 30n, gaps), { steps: 300 });
differential('crowds of groups and consumers', crowdRules(), { spread: 80, steps: 200 });
differential('reading with CLAIM', streamRules(0n, { claims: true }), { spread: 40, steps: 500 });
differential('idempotent producers', idempotenceRules(), {
  spread: 30,
  steps: 150,
  settings: { 'stream-idmp-maxsize': 20 },
});
