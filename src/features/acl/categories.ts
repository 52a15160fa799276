import type { Command } from '../../engine/command';
import type { Registry } from '../../engine/commands/registry';

/** In the order that Redis lists them. Any other that a module declares comes after these. */
const ORDER =
  `keyspace read write set sortedset list hash string bitmap hyperloglog geo stream pubsub admin fast slow
  blocking dangerous connection transaction scripting`.split(/\s+/);

/** Those that any of the commands is in. */
export function categoriesOf(commands: readonly Command[]): string[] {
  const present = new Set(commands.flatMap(({ categories }) => [...categories]));
  return [...new Set([...ORDER.filter((name) => present.has(name)), ...present])];
}

/** Empty if there is no such category. */
export function commandsIn(registry: Registry, category: string): Command[] {
  return registry.all.filter(({ categories }) => categories.has(category));
}
