import { AccessControl } from '../engine/acl/access-control';
import type { Engine } from '../engine/engine';
import type { Peer } from './connection';

const FULL = 'ERR max number of clients reached';
const PROTECTED =
  'DENIED Redis is running in protected mode because protected mode is enabled and no password is set for the default user. ' +
  'In this mode Mayfly accepts connections only from the loopback interface. ' +
  'To connect from other machines, set a password with requirepass or, on a network that you trust, set protected-mode to no.';

/** The error to turn a new peer away with, if any. */
export function refusalOf(engine: Engine, peer: Peer): string | undefined {
  const { config, clients } = engine;
  if (clients.size >= config.get('maxclients')) return FULL;
  const isExposed = !peer.isLocal && engine.service(AccessControl).defaultUser.needsNoPassword;
  return isExposed && config.get('protected-mode') ? PROTECTED : undefined;
}
