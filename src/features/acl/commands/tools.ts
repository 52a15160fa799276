import { ReplyError, wrongArity } from '../../../base/errors';
import { DATALESS, Flag, subcommand } from '../../../engine/command';
import { echo, subcommandSyntaxError } from '../../../engine/commands/registry';
import { ADMIN } from '../../../engine/shared/administration';
import { commandMeantBy } from '../../../engine/shared/requests';
import { Double, type Structure, writeStructure } from '../../../engine/shared/structured-reply';
import { Args } from '../../../resp/args';
import type { AccessControl } from '../access-control';
import { categoriesOf, commandsIn } from '../categories';
import type { LoggedDenial } from '../denial-log';
import { explain } from '../refusals';
import { Reason } from '../selector';
import { indexesFrom } from './redaction';

const DEFAULT_LOG_ENTRIES = 10;
const DEFAULT_PASSWORD_BITS = 256;
const MAX_PASSWORD_BITS = 4096;
const BAD_BITS = new ReplyError(
  `ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to ${MAX_PASSWORD_BITS}`,
);

export const aclCat = subcommand({
  syntax: 'ACL CAT [category]',
  summary: 'Lists the categories, or the commands in one.',
  flags: Flag.NoScript | DATALESS,
  run({ reply }, args, { engine }: AccessControl) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    if (args.count === 2) return reply.texts(categoriesOf(engine.registry.all));
    const commands = commandsIn(engine.registry, args.text(2).toLowerCase());
    if (commands.length === 0) throw new ReplyError(`ERR Unknown category '${echo(args.bytes(2))}'`);
    reply.texts(commands.map((it) => it.name));
  },
});

export const aclGenpass = subcommand({
  syntax: 'ACL GENPASS [bits]',
  summary: 'Makes up a strong password, in hex.',
  flags: Flag.NoScript | DATALESS,
  run({ reply }, args, { engine }: AccessControl) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    const bits = args.count === 3 ? args.integer(2) : DEFAULT_PASSWORD_BITS;
    if (bits < 1 || bits > MAX_PASSWORD_BITS) throw BAD_BITS;
    const digits = engine.random.secret(Math.ceil(bits / 8)).toString('hex');
    reply.text(digits.slice(0, Math.ceil(bits / 4)));
  },
});

export const aclDryrun = subcommand({
  syntax: 'ACL DRYRUN username command [arg [arg ...]]',
  summary: 'Tells whether a user may make a request, without making it.',
  flags: ADMIN,
  // The request may hold a password.
  redact: indexesFrom(4),
  run(client, args, access: AccessControl) {
    const { db, reply } = client;
    const user = access.users.get(args.text(2));
    if (!user) throw new ReplyError(`ERR User '${args.text(2)}' not found`);
    const request = new Args(args.range(3));
    const command = commandMeantBy(access.engine, client, request);
    if (!command) throw new ReplyError(`ERR Command '${args.text(3)}' not found`);
    if (!command.accepts(request.count)) throw wrongArity(command.name);
    const denial = access.check(user, command, request, db.id);
    if (!denial) return reply.ok();
    const object = denial.reason === Reason.Command ? command.name : request.text(denial.index);
    reply.text(explain(denial.reason, user.name, object));
  },
});

function describeDenial(entry: LoggedDenial, now: number): Structure {
  return {
    count: entry.count,
    reason: entry.reason === Reason.Certificate ? 'tls-cert' : Reason[entry.reason].toLowerCase(),
    context: entry.context,
    object: entry.object,
    username: entry.userName,
    'age-seconds': new Double((now - entry.updatedAt) / 1000),
    'client-info': entry.clientInfo,
    'entry-id': entry.id,
    'timestamp-created': entry.createdAt,
    'timestamp-last-updated': entry.updatedAt,
  };
}

export const aclLog = subcommand({
  syntax: 'ACL LOG [count | RESET]',
  summary: 'Lists the latest denials and failed logins, or forgets them.',
  flags: ADMIN,
  run({ reply }, args, access: AccessControl) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    const { denials } = access;
    if (args.is(2, 'RESET')) {
      denials.entries = [];
      return reply.ok();
    }
    const count = args.count === 3 ? Math.max(0, args.integer(2)) : DEFAULT_LOG_ENTRIES;
    writeStructure(
      reply,
      denials.entries.slice(0, count).map((entry) => describeDenial(entry, access.engine.keyspace.now)),
    );
  },
});
