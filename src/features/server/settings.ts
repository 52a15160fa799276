import { yesNo } from '../../engine/settings/setting';

export const settings = {
  'key-memory-histograms': yesNo({
    summary: 'Whether INFO keysizes also counts collections by the memory that they take.',
    default: false,
  }),
  'stream-stats': yesNo({
    summary: "Whether INFO streams counts streams' groups by their size.",
    default: false,
  }),
};
