import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { subcommand } from '../../../engine/command';
import { ADMIN, OWN_STATE, VARYING } from '../../../engine/shared/administration';
import type { Args } from '../../../resp/args';
import { chooseClients, FILTER_SYNTAX, filterNamed } from '../client-filters';
import type { Context } from '../host';

const BAD_ID = new ReplyError('ERR Invalid client ID');
const NO_SUCH_CLIENT = new ReplyError('ERR No such client');

/** Redis's form with ids alone keeps their order, and has errors of its own. */
function listed(asker: Client, args: Args, context: Context): Client[] {
  const ids = args.is(2, 'ID') ? args.range(3) : [];
  if (ids.length === 0 || ids.some((_, i) => filterNamed(args, 3 + i)))
    return chooseClients(asker, args, context, false);
  return ids.flatMap((_, i) => context.engine.clients.get(args.integer(3 + i, BAD_ID)) ?? []);
}

export const clientInfo = subcommand({
  syntax: 'CLIENT INFO',
  summary: 'Describes the connection.',
  flags: OWN_STATE,
  tips: [VARYING],
  run: (client, args, { clientList }: Context) =>
    client.reply.verbatim(`${clientList.describe(client, args)}\n`),
});

export const clientList = subcommand({
  syntax: `CLIENT LIST ${FILTER_SYNTAX}`,
  summary: 'Describes the connections that match all of the filters. NOT- in front turns a filter around.',
  flags: ADMIN,
  tips: [VARYING],
  run(client, args, context: Context) {
    const lines = listed(client, args, context).map(
      (it) => `${context.clientList.describe(it, it === client ? args : undefined)}\n`,
    );
    client.reply.verbatim(lines.join(''));
  },
});

export const clientKill = subcommand({
  syntax: `CLIENT KILL <ip:port | ${FILTER_SYNTAX}>`,
  arity: -3,
  summary: 'Closes the connections that match all of the filters.',
  flags: ADMIN,
  run(client, args, context: Context) {
    const isByAddress = args.count === 3;
    const victims = isByAddress
      ? [...context.engine.clients.values()].filter(({ link }) => link?.address === args.text(2))
      : chooseClients(client, args, context, true);
    for (const victim of victims) victim.disconnect();
    if (!isByAddress) client.reply.integer(victims.length);
    else if (victims.length > 0) client.reply.ok();
    else throw NO_SUCH_CLIENT;
  },
});
