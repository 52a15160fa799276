import { differential } from './compare';
import { hashRules } from './rules/hashes';
import { expiryRules, keyRules } from './rules/keys';
import { stringRules, valkeyStringRules } from './rules/strings';

differential('strings', [...stringRules, ...expiryRules('string')]);
differential('small hashes', [...hashRules, ...expiryRules('hash')]);
differential('large hashes', [...hashRules, ...expiryRules('hash')], { spread: 1200, steps: 400 });
differential('keys', [...keyRules, ...stringRules, ...hashRules, ...expiryRules()]);
differential("Valkey's string commands", valkeyStringRules, { reference: 'Valkey', steps: 400 });
