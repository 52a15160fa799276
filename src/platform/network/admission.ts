import type { TLSSocket } from 'node:tls';
import type { Client } from '../../engine/client';
import type { AclOffer } from '../../features/offers/acl';
import type { Peer } from '../../features/offers/network';
import type { Host } from './host';
import type { Limits } from './limits';
import { certifiedNames } from './tls';

/** Their descriptors come out of the reserve. */
const SPARE_HANDSHAKES = 8;
const FULL = 'ERR max number of clients reached';
const PROTECTED =
  'DENIED Redis is running in protected mode because protected mode is enabled and no password is set for the default user. ' +
  'In this mode Mayfly accepts connections only from the loopback interface. ' +
  'To connect from other machines, set a password with requirepass or, on a network that you trust, set protected-mode to no.';

/** Decides which new peers may stay. As in Redis, those in a TLS handshake count as clients. */
export class Admission {
  constructor(
    private readonly engine: Host,
    private readonly limits: Limits,
    private readonly acl: AclOffer,
  ) {}

  /** The error to turn the peer away with, if any. */
  refusalOf(peer: Peer, handshakes = 0): string | undefined {
    const { config, clients } = this.engine;
    if (this.isProtectedFrom(peer)) return PROTECTED;
    const isFull = clients.size + handshakes >= config.get('maxclients');
    return isFull && !this.limits.dropOneHalfClosed() ? FULL : undefined;
  }

  isProtectedFrom(peer: Peer): boolean {
    return !peer.isLocal && this.acl.needsNoPassword && this.engine.config.get('protected-mode');
  }

  /** For a client that has just come through the TLS handshake. */
  recognize(client: Client, socket: TLSSocket): void {
    this.acl.logInByCertificate(client, certifiedNames(this.engine.config, socket));
  }

  /** No error can be sent before the handshake, so a few get that far even when the server is full. */
  mayBeginHandshake(handshakes: number): boolean {
    const { config, clients } = this.engine;
    return clients.size + handshakes < config.get('maxclients') + SPARE_HANDSHAKES;
  }
}
