import type { Client } from '../../engine/client';
import type { Args } from '../../resp/args';

export interface ClientListOffer {
  /** The client's line in CLIENT LIST. `running` is its own request, which is still in its input. */
  describe(client: Client, running?: Args): string;
  /** Its letters there. */
  flagsOf(client: Client): string;
  idleSecondsOf(client: Client): number;
}
