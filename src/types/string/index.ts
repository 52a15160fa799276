import { defineModule } from '../../engine/module';
import { taking } from '../../engine/shared/debug';
import * as commands from './commands';
import { populate } from './populate';
import { STRING } from './type';

export const strings = defineModule({
  name: 'string',
  types: [STRING],
  commands,
  categories: ['string'],
  debug: { POPULATE: taking(1, 3, populate) },
});
