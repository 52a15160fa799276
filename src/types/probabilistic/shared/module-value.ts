import type { Entry } from '../../../store/entries/entry';
import type { Value } from '../../../store/entries/value-type';

/** As Redis sees a module's value: raw, and never empty. */
export abstract class ModuleValue implements Value {
  constructor(readonly entry: Entry) {}

  get encoding(): string {
    return 'raw';
  }

  get isSpent(): boolean {
    return false;
  }
}
