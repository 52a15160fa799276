import { yesNo } from '../../engine/settings/setting';

export const settings = {
  'lazyexpire-nested-arbitrary-keys': yesNo({
    summary:
      'Whether SCAN and RANDOMKEY delete the due keys that they meet inside a transaction or a script too.',
    default: true,
    isHidden: true,
  }),
};
