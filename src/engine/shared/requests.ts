import type { Args } from '../../resp/args';
import type { Client } from '../client';
import type { Command } from '../command';
import type { Uses } from '../module';

/** The command that a client means by a request that it has not sent by itself. An unknown subcommand is none. */
export function commandMeantBy(
  { registry, dispatcher }: Uses<'registry' | 'dispatcher'>,
  client: Client,
  request: Args,
): Command | undefined {
  const named = registry.resolve(request);
  const found = dispatcher.renames ? dispatcher.renames.resolve(client, request, named) : named;
  return found?.isContainer && request.count > 1 ? undefined : found;
}
