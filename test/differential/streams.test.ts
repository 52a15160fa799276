import { differential } from './compare';
import { expiryRules } from './rules/keys';
import { crowdRules, streamRules } from './rules/streams';

const withExpiry = (rules) => [...rules, ...rules, ...rules, ...expiryRules('stream')];

differential('small streams', withExpiry(streamRules()), { settings: { 'stream-node-max-entries': 4 } });
differential('large streams', withExpiry(streamRules(1_700_000_000_000n)), { spread: 160, steps: 250 });
differential('streams whose IDs pass 2^53', streamRules(2n ** 53n - 30n), { steps: 300 });
differential('crowds of groups and consumers', crowdRules(), { spread: 80, steps: 200 });
