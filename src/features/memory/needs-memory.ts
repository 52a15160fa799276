import type { Client } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import type { Args } from '../../resp/args';

/** Whether the request is one to refuse when memory is out. A primary's stream and a log are never refused. */
export function needsMemory(client: Client, command: Command, args: Args): boolean {
  if (client.isReplaying) return false;
  return (command.flagsFor(client, args) & Flag.DenyOom) !== 0;
}
