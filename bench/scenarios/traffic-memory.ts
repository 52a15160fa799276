// The web app with ten times the keys and ten times the commands, where Node's own memory counts for less.

import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { encodeBatch, replay } from '../support/load';
import { Draw, pipelinesOf } from '../traffic/profile';
import { WEB_APP } from '../traffic/web-app';

const SCALE = 10;
const COMMANDS = 30_000_000;
/** Made once, and sent to each server in turn. */
const COMMANDS_AT_ONCE = 100_000;
const PIPELINE = 64;
const CONNECTIONS = 24;
const MB = 1e6;

export const scenario: Scenario = async (bench) => {
  const servers = await Promise.all(bench.servers.map((name) => bench.start(name)));
  const draw = new Draw(new Random(1), SCALE);
  for (let sent = 0; sent < bench.size(COMMANDS); sent += COMMANDS_AT_ONCE) {
    const batches = Array.from(pipelinesOf(WEB_APP, draw, COMMANDS_AT_ONCE, PIPELINE), encodeBatch);
    for (const server of servers) await replay(server, batches, CONNECTIONS);
  }
  const figures = await Promise.all(
    servers.map(async (server) => ({
      Keys: Number(await server.call('DBSIZE')),
      'Resident, MB': Math.round(server.residentBytes() / MB),
    })),
  );
  await Promise.all(servers.map((server) => server.stop()));
  return [bench.table('The web app at ten times the data', figures)];
};
