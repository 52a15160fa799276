import { Flag } from '../../engine/command';
import type { Description } from '../../engine/commands/signature';

type Trait = 'create' | 'add' | 'rebuild' | 'lookUp' | 'query' | 'glance' | 'describe';

/** The hint that a reply may change while the data does not. */
export const UNCACHED: readonly string[] = ['dont_cache'];

/** The flags and ACL categories of a type's commands. In RedisBloom the flag `fast` and the category often disagree. */
export function traitsOf(category: string): Record<Trait, Pick<Description, 'flags' | 'categories'>> {
  const [fast, slow] = [
    [category, 'fast'],
    [category, 'slow'],
  ];
  return {
    create: { flags: Flag.Write | Flag.DenyOom, categories: fast },
    add: { flags: Flag.Write | Flag.DenyOom | Flag.Quick, categories: slow },
    rebuild: { flags: Flag.Write | Flag.DenyOom, categories: slow },
    lookUp: { flags: Flag.ReadOnly | Flag.Fast, categories: slow },
    query: { flags: Flag.ReadOnly | Flag.Quick, categories: slow },
    glance: { flags: Flag.ReadOnly | Flag.Quick, categories: fast },
    describe: { flags: Flag.ReadOnly | Flag.Fast, categories: fast },
  };
}
