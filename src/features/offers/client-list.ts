import type { Client } from '../../engine/client';

export interface ClientListOffer {
  /** The client's line in CLIENT LIST. */
  describe(client: Client): string;
  /** Its letters there. */
  flagsOf(client: Client): string;
  idleSecondsOf(client: Client): number;
}
