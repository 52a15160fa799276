import { integer, oneOf } from '../setting';

export const settings = {
  databases: integer({
    summary: 'How many databases SELECT can choose from.',
    default: 16,
    min: 1,
    max: 2 ** 31 - 1,
    access: 'fixed',
  }),
  loglevel: oneOf(['debug', 'verbose', 'notice', 'warning', 'nothing'], {
    summary: 'How much to log.',
    default: 'notice',
  }),
};
