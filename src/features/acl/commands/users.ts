import { toByteString } from '../../../base/bytes/byte-string';
import { ReplyError, StartupError } from '../../../base/errors';
import { subcommand } from '../../../engine/command';
import { describeSystemError, writeLines } from '../../../engine/settings/lines';
import { ADMIN, ON_ALL_NODES } from '../../../engine/shared/administration';
import { writeStructure } from '../../../engine/shared/structured-reply';
import { type AccessControl, DEFAULT_USER } from '../access-control';
import type { Host } from '../host';
import { RuleError } from '../rule-error';
import type { Selector } from '../selector';
import { isUserName, User } from '../user';
import { indexesFrom } from './redaction';

const BAD_NAME = new ReplyError("ERR Usernames can't contain spaces or null characters");
const KEEP_DEFAULT = new ReplyError("ERR The 'default' user cannot be removed");
const NO_FILE = new ReplyError(
  'ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store users in the Redis configuration.',
);
const NOT_SAVED = new ReplyError(
  'ERR There was an error trying to save the ACLs. Please check the server logs for more information',
);
const NOT_LOADED = 'WARNING: ACL errors detected, no change to the previously active ACL rules was performed';

export const aclSetuser = subcommand({
  syntax: 'ACL SETUSER username [rule [rule ...]]',
  summary: 'Creates or changes a user: by all of the rules, or none.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  redact: indexesFrom(2),
  run({ reply }, args, access: AccessControl) {
    const name = args.text(2);
    if (!isUserName(name)) throw BAD_NAME;
    try {
      access.put((access.users.get(name) ?? new User(access.engine, name)).with(args.range(3).map(String)));
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      const place = error.rule === undefined ? '' : `Error in ACL SETUSER modifier '${error.rule}': `;
      throw new ReplyError(`ERR ${place}${error.message}`);
    }
    reply.ok();
  },
});

export const aclDeluser = subcommand({
  syntax: 'ACL DELUSER username [username ...]',
  summary: 'Removes users, and closes their connections.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  redact: indexesFrom(2),
  run({ reply }, args, access: AccessControl) {
    const names = args.range(2).map(String);
    if (names.includes(DEFAULT_USER)) throw KEEP_DEFAULT;
    reply.integer(names.filter((name) => access.remove(name)).length);
  },
});

function describeSelector(selector: Selector): Record<string, string | undefined> {
  return {
    commands: selector.commands.describe(),
    keys: selector.describeKeys(),
    channels: selector.describeChannels(),
    databases: selector.databases.describe(),
  };
}

export const aclGetuser = subcommand({
  syntax: 'ACL GETUSER username',
  summary: "Returns a user's flags, password hashes and permissions.",
  flags: ADMIN,
  redact: indexesFrom(2),
  run({ reply }, args, access: AccessControl) {
    const user = access.users.get(args.text(2));
    if (!user) return reply.nil();
    const [root, ...selectors] = user.selectors.map(describeSelector);
    writeStructure(reply, { flags: new Set(user.flags), passwords: user.hashes, ...root, selectors });
  },
});

export const aclUsers = subcommand({
  syntax: 'ACL USERS',
  summary: "Lists the users' names.",
  flags: ADMIN,
  run: ({ reply }, _args, access: AccessControl) => reply.texts([...access.users.keys()].sort()),
});

export const aclList = subcommand({
  syntax: 'ACL LIST',
  summary: 'Lists the users as lines of an ACL file.',
  flags: ADMIN,
  run: ({ reply }, _args, access: AccessControl) => reply.texts(access.describeUsers()),
});

function aclFileOf({ config }: Host): string {
  if (!config.get('aclfile')) throw NO_FILE;
  return config.locate(config.get('aclfile'));
}

export const aclLoad = subcommand({
  syntax: 'ACL LOAD',
  summary: 'Replaces the users with those of the ACL file, unless it has an error.',
  flags: ADMIN,
  run({ reply }, _args, access: AccessControl) {
    try {
      access.loadFile(aclFileOf(access.engine));
    } catch (error) {
      if (!(error instanceof StartupError)) throw error;
      throw new ReplyError(`ERR ${toByteString(error.message)} ${NOT_LOADED}`);
    }
    reply.ok();
  },
});

export const aclSave = subcommand({
  syntax: 'ACL SAVE',
  summary: 'Writes the users to the ACL file.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  run({ reply }, _args, access: AccessControl) {
    const path = aclFileOf(access.engine);
    try {
      writeLines(path, access.describeUsers());
    } catch (error) {
      access.engine.log.warn(`Cannot write ${path}: ${describeSystemError(error)}`);
      throw NOT_SAVED;
    }
    reply.ok();
  },
});
