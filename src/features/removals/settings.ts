import { yesNo } from '../../engine/settings/setting';

export const settings = {
  'removal-record': yesNo({
    summary: 'Whether to keep a bounded record of what removed each key, for MAYFLY WHY.',
    default: true,
  }),
};
