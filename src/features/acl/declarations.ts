// Users as files declare them: "user alice on >secret ~app:* +@all", in an ACL file or in the config file.

import { toByteString } from '../../base/bytes/byte-string';
import { createHash } from '../../base/crypto';
import { StartupError } from '../../base/errors';
import { isBlankOrComment, readLines } from '../../engine/settings/lines';
import type { Host } from './host';
import { BAD_RULE, RuleError } from './rule-error';
import { isUserName, User } from './user';

interface Declaration {
  readonly place: string;
  readonly words: readonly string[];
}

/** As in Redis, quotes in an ACL file are ordinary characters. */
export function readAclFile(engine: Host, path: string): Map<string, User> {
  const shownPath = toByteString(path);
  const declarations = readLines(path).flatMap((line, i) =>
    isBlankOrComment(line)
      ? []
      : { place: `${shownPath}:${i + 1}`, words: line.split(/[ \t]+/).filter(Boolean) },
  );
  return declareUsers(engine, declarations);
}

export function readConfiguredUsers(engine: Host): Map<string, User> {
  const declarations = engine.config
    .get('user')
    .map((words) => ({ place: `user ${words[0]}`, words: ['user', ...words] }));
  return declareUsers(engine, declarations);
}

/** Throws a `StartupError` that lists every bad line. */
function declareUsers(engine: Host, declarations: readonly Declaration[]): Map<string, User> {
  const users = new Map<string, User>();
  const problems: string[] = [];
  for (const { place, words } of declarations) {
    const [keyword, name, ...rules] = words;
    try {
      if (keyword.toLowerCase() !== 'user' || name === undefined) {
        throw new RuleError('The line should start with the user keyword followed by the username');
      }
      if (!isUserName(name)) throw new RuleError("Usernames can't contain spaces or null characters");
      if (users.has(name)) throw new RuleError(`Duplicate user '${name}' found`);
      users.set(name, new User(engine, name).with(rules));
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      problems.push(`${place}: ${describeProblem(error)}.`);
    }
  }
  if (problems.length > 0) throw new StartupError(Buffer.from(problems.join(' '), 'latin1').toString());
  return users;
}

/** A word that is no rule at all may be a password that lacks its ">", so it is not shown. */
function describeProblem({ rule, message }: RuleError): string {
  const reason = message.replace(/\.$/, '');
  if (rule?.startsWith('#')) return `${reason}; a comment needs a line of its own`;
  if (rule && /^[-+~%&(]/.test(rule)) return `Error in applying operation '${rule}': ${reason}`;
  return message === BAD_RULE
    ? 'A word after the name is not an ACL rule; a password starts with ">"'
    : reason;
}

/** Such a line adds nothing today, and would make a later `requirepass` count for nothing. */
export function followsFromRequirepass(config: Host['config'], userLine: string): boolean {
  if (config.get('user').some(([name]) => name === 'default')) return false;
  const password = config.get('requirepass');
  const rule = password ? `#${createHash('sha256').update(password).digest('hex')}` : 'nopass';
  return userLine.replace(' sanitize-payload', '') === `user default on ${rule} ~* &* +@all`;
}
