import { differential } from './compare';
import { geoRules, polygonRules } from './rules/geo';
import { expiryRules, keyRules } from './rules/keys';
import { algebraRules, sortedSetRules, valkeyRules } from './rules/sorted-sets';

const rules = [...sortedSetRules, ...expiryRules('zset')];
const LARGE = { spread: 1200, steps: 200 };
/** Enough for trees with a whole index. */
const HUGE = { spread: 5000, steps: 100 };
const LOW_LIMITS = { 'zset-max-listpack-entries': 4, 'zset-max-listpack-value': 2 };

differential('small sorted sets', rules, { steps: 600 });
differential('large sorted sets', rules, LARGE);
differential('huge sorted sets', [...rules, ...algebraRules], HUGE);
differential('sorted sets that change encoding', [...rules, ...algebraRules, ...keyRules], {
  spread: 12,
  steps: 400,
  settings: LOW_LIMITS,
});
differential('algebra of small sorted sets', [...algebraRules, ...expiryRules('zset')], { steps: 300 });
differential('algebra of large sorted sets', algebraRules, { ...LARGE, steps: 80 });
differential('few places', [...geoRules, ...expiryRules('geo')], { steps: 400 });
differential('many places', geoRules, LARGE);
differential('sorted sets without scores', valkeyRules, { spread: 300, steps: 60, reference: 'Valkey' });
differential('places in polygons', polygonRules, { ...LARGE, reference: 'Valkey' });
