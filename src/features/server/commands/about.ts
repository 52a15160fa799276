import { MAYFLY_VERSION, REDIS_VERSION } from '../../../base/version';
import { command, DATALESS, Flag, subcommand } from '../../../engine/command';
import { UNORDERED, VARYING } from '../../../engine/shared/administration';
import { describeListings } from '../../../engine/shared/listings';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Context } from '../context';

const MAYFLY = String.raw`
      .-.   .-.
      \  \ /  /
       \  V  /      ____
   (o)==#####====--<____
      / / \
`;

export const time = command({
  syntax: 'TIME',
  summary: "Returns the server's time.",
  flags: DATALESS | Flag.Fast,
  tips: [VARYING],
  run({ db, reply }) {
    const { now } = db.keyspace;
    const seconds = Math.floor(now / 1000);
    reply.array(2);
    reply.bulkInteger(seconds);
    reply.bulkInteger((now - seconds * 1000) * 1000);
  },
});

export const lolwut = command({
  syntax: 'LOLWUT [VERSION version]',
  summary: 'Draws a mayfly, and gives the version.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ reply }, args) {
    if (args.count > 2 && args.is(1, 'VERSION')) args.integer(2);
    reply.verbatim(`${MAYFLY}\nMayfly ${MAYFLY_VERSION}, following Redis ver. ${REDIS_VERSION}\n`);
  },
});

export const moduleList = subcommand({
  syntax: 'MODULE LIST',
  summary: "Lists the built-in modules that stand for one of Redis's.",
  flags: Flag.Admin | Flag.NoScript,
  tips: [UNORDERED],
  run: ({ reply }, _args, { engine }: Context) => writeStructure(reply, describeListings(engine.modules)),
});
