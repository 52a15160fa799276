import { oneOf } from '../setting';

const WHO = ['no', 'yes', 'local'] as const;

export const settings = {
  'enable-debug-command': oneOf(WHO, { summary: 'Who may run DEBUG.', default: 'no', access: 'fixed' }),
  'enable-protected-configs': oneOf(WHO, {
    summary: 'Who may change the settings that name files.',
    default: 'no',
    access: 'fixed',
  }),
};
