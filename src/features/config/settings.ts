import { oneOf } from '../../engine/settings/setting';
import { WHO } from '../../engine/shared/administration';

export const settings = {
  'enable-protected-configs': oneOf(WHO, {
    summary: 'Who may change the settings that name files.',
    default: 'no',
    access: 'fixed',
  }),
};
