import type { SnapshotPart } from '../../engine/modules/declaration';
import { reasonOf } from '../../engine/shared/failures';
import { RdbError } from '../../store/rdb/format';
import type { Scripting } from './runtime/scripts';

/** Function libraries are part of a snapshot. */
export const snapshot: SnapshotPart<Scripting> = {
  save: ({ loaded }) => ({ libraries: loaded?.libraries.sources() ?? [] }),
  restore(scripting, { libraries }, policy) {
    if (libraries.length === 0 && !scripting.loaded) return undefined;
    try {
      return scripting.get().libraries.stage(libraries, policy, 'replay');
    } catch (error) {
      throw new RdbError(`a function library does not load: ${reasonOf(error)}`);
    }
  },
};
