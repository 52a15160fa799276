import { yesNo } from '../../engine/settings/setting';

export const settings = {
  'key-memory-histograms': yesNo({
    summary: 'Whether INFO keysizes also counts collections by the memory that they take.',
    default: false,
  }),
};
