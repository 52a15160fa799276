import { differential } from './compare';
import { expiryRules } from './rules/keys';
import { listRules } from './rules/lists';
import { setEncodingRule, setRules, smallSetRules } from './rules/sets';

const lists = [...listRules, ...expiryRules('list')];
differential('small lists', lists, { steps: 500 });
differential('large lists', lists, { steps: 300, spread: 600 });
differential('lists around their limit', lists, { steps: 300, settings: { 'list-max-listpack-size': 4 } });

differential('small sets', [...smallSetRules, setEncodingRule, ...expiryRules('set')], { steps: 500 });
differential('large sets', [...setRules, ...expiryRules('set')], { steps: 250, spread: 1200 });
differential('sets around their limits', [...setRules, ...expiryRules('set')], {
  steps: 300,
  settings: { 'set-max-intset-entries': 6, 'set-max-listpack-entries': 4 },
});
