import type { Medium } from './context';
import type { Extensions } from './packet';

/** Keeps a heartbeat small enough for any node to take. */
const MAX_TOLD = 1000;

/** The nodes that were forgotten lately, which gossip must not bring back. */
export class Blacklist {
  private readonly endsAt = new Map<string, number>();

  constructor(private readonly medium: Medium) {}

  /** For the other nodes to forget too. */
  get entries(): Extensions['forgotten'] {
    const now = this.medium.now();
    const entries = [...this.endsAt].map(([id, endsAt]) => ({
      id,
      seconds: Math.floor((endsAt - now) / 1000),
    }));
    return entries.filter(({ seconds }) => seconds > 0).slice(-MAX_TOLD);
  }

  has(id: string): boolean {
    return this.endsAt.has(id);
  }

  add(id: string, seconds: number): void {
    this.endsAt.set(id, this.medium.now() + seconds * 1000);
  }

  clear(): void {
    this.endsAt.clear();
  }

  tick(): void {
    for (const [id, endsAt] of this.endsAt) if (endsAt <= this.medium.now()) this.endsAt.delete(id);
  }
}
