import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, DATALESS, Flag, subcommand } from '../../../engine/command';
import { type AccessControl, DEFAULT_USER } from '../access-control';
import { indexesFrom } from './redaction';

/** No user's name has a space. */
const NODE_USER = 'internal connection';

const NO_PASSWORD_SET = new ReplyError(
  'ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?',
);

export const auth = command({
  syntax: 'AUTH [username] password',
  summary: 'Logs the connection in.',
  flags: Flag.NoScript | DATALESS | Flag.Fast | Flag.NoAuth | Flag.AllowBusy,
  categories: ['connection'],
  redact: indexesFrom(1),
  run(client, args, access: AccessControl) {
    if (args.count > 3) throw SYNTAX_ERROR;
    if (args.count === 2 && access.needsNoPassword) throw NO_PASSWORD_SET;
    const [name, password] = [args.count === 2 ? DEFAULT_USER : args.text(1), args.text(args.count - 1)];
    if (name === NODE_USER) access.logInAsNode(client, password);
    else access.logIn(client, name, password, args.text(0));
    client.reply.ok();
  },
});

export const aclWhoami = subcommand({
  syntax: 'ACL WHOAMI',
  summary: "Returns the connection's user.",
  flags: Flag.NoScript | DATALESS,
  run: ({ reply, userName }) => reply.text(userName),
});
