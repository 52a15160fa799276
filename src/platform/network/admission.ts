import type { Engine } from '../../engine/engine';
import { AccessControl } from '../../features/acl/access-control';
import type { Peer } from './connection';
import { Limits } from './limits';

/** Their descriptors come out of the reserve. */
const SPARE_HANDSHAKES = 8;
const FULL = 'ERR max number of clients reached';
const PROTECTED =
  'DENIED Redis is running in protected mode because protected mode is enabled and no password is set for the default user. ' +
  'In this mode Mayfly accepts connections only from the loopback interface. ' +
  'To connect from other machines, set a password with requirepass or, on a network that you trust, set protected-mode to no.';

/** The error to turn a new peer away with, if any. As in Redis, those in a TLS handshake count as clients. */
export function refusalOf(engine: Engine, peer: Peer, handshakes = 0): string | undefined {
  const { config, clients } = engine;
  const isExposed = !peer.isLocal && engine.service(AccessControl).defaultUser.needsNoPassword;
  if (isExposed && config.get('protected-mode')) return PROTECTED;
  const isFull = clients.size + handshakes >= config.get('maxclients');
  return isFull && !engine.service(Limits).dropOneHalfClosed() ? FULL : undefined;
}

/** No error can be sent before the handshake, so a few get that far even when the server is full. */
export function mayBeginHandshake({ config, clients }: Engine, handshakes: number): boolean {
  return clients.size + handshakes < config.get('maxclients') + SPARE_HANDSHAKES;
}
