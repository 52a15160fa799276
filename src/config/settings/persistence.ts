import { text, words } from '../setting';

export const settings = {
  dir: text({ summary: 'The folder for data files.', default: '.', access: 'protected' }),
  save: words({ summary: 'Save points: pairs of seconds and changes.', default: [] }),
};
