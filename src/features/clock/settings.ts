import { oneOf } from '../../engine/settings/setting';

export const settings = {
  clock: oneOf(['real', 'manual', 'date'], {
    summary: 'The source of time: "manual" moves only when told to, and "date" follows a faked Date.now().',
    default: 'real',
    access: 'fixed',
  }),
};
