import { integer } from '../../engine/settings/setting';

export const settings = {
  'tracking-table-max-keys': integer({
    summary:
      'How many keys CLIENT TRACKING remembers before it invalidates the oldest; 0 for the most it can.',
    default: 1_000_000,
  }),
};
