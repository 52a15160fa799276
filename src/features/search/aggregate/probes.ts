import { formatFixed } from '../../../base/numbers/printf';
import type { Clock } from '../../../base/time/clock';
import { ARITHMETIC } from '../expressions/operators';
import type { Expression } from '../expressions/parser';
import type { Profile } from '../handlers/profile';
import type { Stage } from './row';

interface Probe {
  readonly type: string;
  rows: number;
  /** With the stages before it. */
  ms: number;
}

/** Counts and times the stages of a pipeline, for FT.PROFILE. */
export class Probes {
  private readonly probes: Probe[] = [];

  constructor(private readonly clock: Clock) {}

  watch(type: string, stage: Stage): Stage {
    const { clock } = this;
    const probe = { type, rows: 0, ms: 0 };
    this.probes.push(probe);
    return {
      next() {
        const startedAt = clock.elapsedMs();
        const row = stage.next();
        probe.ms += clock.elapsedMs() - startedAt;
        if (row) probe.rows++;
        return row;
      },
    };
  }

  report(profile: Profile): void {
    let msBefore = 0;
    for (const { type, rows, ms } of this.probes) {
      profile.ended(type, rows, ms - msBefore);
      msBefore = ms;
    }
  }
}

/** By its outermost part, as Redis does. */
export function describeExpression({ root }: Expression): string {
  switch (root.kind) {
    case 'literal':
      return `Literal ${typeof root.value === 'number' ? formatFixed(root.value) : (root.value ?? '')}`;
    case 'property':
      return `Property ${root.name}`;
    case 'function':
      return `Function ${root.name}`;
    case 'operator':
      if (root.name === '!') return 'Inverted';
      return `${ARITHMETIC.has(root.name) ? 'Operator' : 'Predicate'} ${root.name}`;
  }
}
