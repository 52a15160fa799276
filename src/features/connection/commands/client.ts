import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { Flag, subcommand } from '../../../engine/command';
import { ADMIN, ON_ALL_NODES, OWN_STATE, readSwitch } from '../../../engine/shared/administration';
import { readClientName, readLabel } from './names';

/** CLIENT REPLY SKIP itself, and the command after it. */
const SKIPPED_REPLIES = 2;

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
  tips: ON_ALL_NODES,
  run(client, args) {
    client.name = readClientName(args, 2);
    client.reply.ok();
  },
});

export const clientSetinfo = subcommand({
  syntax: 'CLIENT SETINFO <LIB-NAME libname | LIB-VER libver>',
  summary: "Records the client library's name or version.",
  flags: OWN_STATE,
  tips: ON_ALL_NODES,
  run(client, args) {
    if (args.is(2, 'LIB-NAME')) client.libraryName = readLabel(args, 3, args.text(2));
    else if (args.is(2, 'LIB-VER')) client.libraryVersion = readLabel(args, 3, args.text(2));
    else throw new ReplyError(`ERR Unrecognized option '${args.text(2)}'`);
    client.reply.ok();
  },
});

export const clientCapa = subcommand({
  syntax: 'CLIENT CAPA capability [capability ...]',
  summary: 'With `redirect`, has a replica send the connection on to its primary. From Valkey.',
  flags: OWN_STATE | Flag.AllowBusy,
  run(client, args) {
    // Others are passed over by design, so that a client can offer all that it knows.
    client.followsRedirects ||= args.range(2).some((word) => word.is('REDIRECT'));
    client.reply.ok();
  },
});

export const clientReply = subcommand({
  syntax: 'CLIENT REPLY <ON | OFF | SKIP>',
  summary: 'Turns replies on or off, or drops the next one.',
  flags: OWN_STATE,
  run(client, args) {
    if (args.is(2, 'ON')) client.mutedReplies = 0;
    else if (args.is(2, 'OFF')) client.mutedReplies = Infinity;
    else if (args.is(2, 'SKIP')) client.mutedReplies = Math.max(client.mutedReplies, SKIPPED_REPLIES);
    else throw SYNTAX_ERROR;
    client.reply.ok();
  },
});

export const clientNoEvict = subcommand({
  syntax: 'CLIENT NO-EVICT <ON | OFF>',
  summary: 'Exempts the connection from being dropped to free memory.',
  flags: ADMIN,
  run(client, args) {
    client.isEvictable = !readSwitch(args, 2);
    client.reply.ok();
  },
});

export const clientNoTouch = subcommand({
  syntax: 'CLIENT NO-TOUCH <ON | OFF>',
  summary: "Stops the connection's commands from counting as uses of their keys.",
  flags: OWN_STATE,
  run(client, args) {
    client.touchesKeys = !readSwitch(args, 2);
    client.db.keyspace.access.enabled = client.touchesKeys;
    client.reply.ok();
  },
});
