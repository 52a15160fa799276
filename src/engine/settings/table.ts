import type { Setting, Settings } from './setting';

/** The settings that a list of modules has. It never changes, so servers share it. */
export class SettingTable {
  private readonly known: Map<string, Setting<unknown>>;

  /** `foreign` gives those that are only accepted. Few servers are given one, so they are not made until then. */
  constructor(
    readonly own: Settings,
    private foreign?: () => Settings[],
  ) {
    this.known = new Map(Object.entries(own));
  }

  /** Mayfly's own, and then the rest. */
  get names(): string[] {
    return [...this.complete().keys()];
  }

  /** The name of the setting that goes by this name or alias, in any letter case. */
  find(name: string): string | undefined {
    const lower = name.toLowerCase();
    if (this.known.has(lower) || this.complete().has(lower)) return lower;
    return this.names.find((it) => this.of(it).aliases?.includes(lower));
  }

  of(name: string): Setting<unknown> {
    return (this.known.get(name) ?? this.complete().get(name)) as Setting<unknown>;
  }

  private complete(): ReadonlyMap<string, Setting<unknown>> {
    const { known } = this;
    for (const [name, setting] of this.foreign?.().flatMap(Object.entries) ?? []) {
      if (!known.has(name)) known.set(name, setting);
    }
    this.foreign = undefined;
    return known;
  }
}
