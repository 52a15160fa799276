import { ReplyError } from '../../../../base/errors';
import type { Reduction } from '../plan';
import { collect } from './collect';
import { type Reducer, ReducerCall, type ReducerInput } from './reducer';
import { SELECTIONS } from './selections';
import { STATISTICS } from './statistics';

const REDUCERS = new Map(Object.entries({ ...STATISTICS, ...SELECTIONS, COLLECT: collect }));

export function bindReducer(reduction: Reduction, input: ReducerInput): Reducer {
  const bind = REDUCERS.get(reduction.reducer.toUpperCase());
  if (!bind) throw new ReplyError(`No such reducer: ${reduction.reducer}`);
  return bind(new ReducerCall(reduction, input));
}
