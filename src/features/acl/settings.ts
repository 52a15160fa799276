import { directive, integer, oneOf, SettingError, text } from '../../engine/settings/setting';

export const settings = {
  requirepass: text({ summary: "The default user's password.", default: '', secret: true }),
  user: directive('Declares a user: a name, then ACL rules. May be repeated.', (line) => {
    if (line.length === 0) throw new SettingError('a name is missing');
  }),
  aclfile: text({ summary: 'The file of users, for ACL LOAD and ACL SAVE.', default: '', access: 'fixed' }),
  'acllog-max-len': integer({ summary: 'Entries that ACL LOG keeps.', default: 128 }),
  'acl-pubsub-default': oneOf(['allchannels', 'resetchannels'], {
    summary: 'The channels that a new user may use.',
    default: 'resetchannels',
  }),
  'rename-command': directive('Disables a command: its name, then "". May be repeated.', (line) => {
    if (line.length === 2 && line[1] === '') return;
    throw new SettingError('a command can be disabled with "", but not renamed; restrict it with ACL rules');
  }),
};
