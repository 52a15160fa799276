import { oneOf } from '../../engine/settings/setting';
import { WHO } from '../../engine/shared/administration';

export const settings = {
  'enable-debug-command': oneOf(WHO, { summary: 'Who may run DEBUG.', default: 'no', access: 'fixed' }),
};
