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
  'rename-command': directive(
    'Renames a command: its name, then another, or "" to disable it. May be repeated.',
    (line) => {
      if (line.length !== 2) throw new SettingError('takes a command and its new name, or ""');
    },
  ),
};
