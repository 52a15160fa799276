import { ReplyError } from '../../base/errors';
import { DATALESS, Flag, subcommand } from '../../engine/command';
import { readClientName, readLabel } from './names';

const OWN_STATE = Flag.NoScript | DATALESS;

export const clientId = subcommand({
  syntax: 'CLIENT ID',
  summary: "Returns the connection's number.",
  flags: OWN_STATE,
  run: ({ reply, id }) => reply.integer(id),
});

export const clientGetname = subcommand({
  syntax: 'CLIENT GETNAME',
  summary: "Returns the connection's name.",
  flags: OWN_STATE,
  run: ({ reply, name }) => (name ? reply.text(name) : reply.nil()),
});

export const clientSetname = subcommand({
  syntax: 'CLIENT SETNAME connection-name',
  summary: 'Names the connection.',
  flags: OWN_STATE,
  run(client, args) {
    client.name = readClientName(args, 2);
    client.reply.ok();
  },
});

export const clientSetinfo = subcommand({
  syntax: 'CLIENT SETINFO <LIB-NAME libname | LIB-VER libver>',
  summary: "Records the client library's name or version.",
  flags: OWN_STATE,
  run(client, args) {
    if (args.is(2, 'LIB-NAME')) client.libraryName = readLabel(args, 3, args.text(2));
    else if (args.is(2, 'LIB-VER')) client.libraryVersion = readLabel(args, 3, args.text(2));
    else throw new ReplyError(`ERR Unrecognized option '${args.text(2)}'`);
    client.reply.ok();
  },
});
