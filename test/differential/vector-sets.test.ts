import { differential } from './compare';
import { vectorSetRules } from './rules/vector-sets';

differential('vector sets', vectorSetRules, { steps: 700 });
