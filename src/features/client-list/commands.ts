import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import type { Client } from '../../engine/client';
import { subcommand } from '../../engine/command';
import { ADMIN, OWN_STATE, VARYING } from '../../engine/shared/administration';
import { CLIENT_TYPE_SYNTAX, readClientType } from '../../engine/shared/client-types';
import type { Args } from '../../resp/args';
import type { ClientList } from './description';
import type { Host } from './host';

const BAD_ID = new ReplyError('ERR Invalid client ID');

function chooseClients({ clients }: Host, args: Args): Client[] {
  if (args.count === 2) return [...clients.values()];
  if (args.count === 4 && args.is(2, 'TYPE')) return [...clients.values()].filter(readClientType(args, 3));
  if (args.count === 3 || !args.is(2, 'ID')) throw SYNTAX_ERROR;
  return args.range(3).flatMap((_, i) => clients.get(args.integer(3 + i, BAD_ID)) ?? []);
}

export const clientInfo = subcommand({
  syntax: 'CLIENT INFO',
  summary: 'Describes the connection.',
  flags: OWN_STATE,
  tips: [VARYING],
  run: (client, _args, list: ClientList) => client.reply.verbatim(`${list.describe(client)}\n`),
});

export const clientList = subcommand({
  syntax: `CLIENT LIST [${CLIENT_TYPE_SYNTAX}] [ID client-id [client-id ...]]`,
  summary: 'Describes the open connections, one a line.',
  flags: ADMIN,
  tips: [VARYING],
  run({ reply }, args, list: ClientList) {
    const lines = chooseClients(list.engine, args).map((client) => `${list.describe(client)}\n`);
    reply.verbatim(lines.join(''));
  },
});
