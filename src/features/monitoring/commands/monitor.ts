import { ReplyError } from '../../../base/errors';
import { command } from '../../../engine/command';
import { ADMIN } from '../../../engine/shared/administration';
import type { Monitoring } from '../monitoring';

const MAY_NOT_BLOCK = new ReplyError("ERR MONITOR isn't allowed for DENY BLOCKING client");

export const monitor = command({
  syntax: 'MONITOR',
  summary: 'Streams the commands that the server runs.',
  flags: ADMIN,
  run(client, _args, { monitors }: Monitoring) {
    if (!client.mayBlock) throw MAY_NOT_BLOCK;
    // Redis does not answer a second MONITOR.
    if (monitors.clients.has(client)) return;
    monitors.add(client);
    client.reply.ok();
  },
});
