import type { Command } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Audience } from '../../../store/rdb/versions';
import type { Abilities } from '../../offers/replication';
import { type Rule, ruleFor } from './commands';
import { describeSince, type Release } from './release';

export class ReleaseAbilities implements Abilities {
  readonly name: string;
  readonly audience: Audience;
  /** By the command's id. */
  private readonly rules = new Map<number, Rule>();

  constructor(private readonly release: Release) {
    this.name = release.name;
    this.audience = release.audience;
  }

  unmetNeedOf(command: Command, args: Args): string | undefined {
    if (!this.rules.has(command.id)) this.rules.set(command.id, ruleFor(command));
    const since = this.rules.get(command.id)?.(args);
    if (!since || this.release.has(since)) return undefined;
    return `a write with ${command.name.toUpperCase().replace('|', ' ')} needs ${describeSince(since)}`;
  }
}
