import { differential } from './compare';
import { bitmapRules } from './rules/bitmaps';
import { anyRegistersRule, hyperLogLogRules } from './rules/hyperloglog';
import { expiryRules } from './rules/keys';
import { sortRules } from './rules/sort';

differential('short bitmaps', [...bitmapRules, ...expiryRules('string')], { steps: 500 });
differential('long bitmaps', bitmapRules, { steps: 200, spread: 3000 });
differential('sparse HyperLogLogs', [...hyperLogLogRules, ...expiryRules('sketch')], { steps: 250 });
differential('growing HyperLogLogs', hyperLogLogRules, { steps: 150, spread: 700 });
differential('HyperLogLogs with any registers', [anyRegistersRule, ...hyperLogLogRules], { steps: 60 });
differential('SORT', [...sortRules, ...expiryRules('list')], { steps: 500 });
