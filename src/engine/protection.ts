import type { Client } from './client';

/** Whether a setting of "yes", "no" or "local" lets this client do something dangerous. */
export function isEnabledFor(
  client: Client,
  setting: 'enable-debug-command' | 'enable-protected-configs',
): boolean {
  const who = client.engine.config.get(setting);
  return who === 'yes' || (who === 'local' && (client.caller.link?.isLocal ?? false));
}
