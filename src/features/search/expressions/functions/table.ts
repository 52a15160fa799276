import type { Arity, BuiltIn } from './built-in';
import { DATE_FUNCTIONS } from './dates';
import { NUMBER_FUNCTIONS } from './numbers';
import { STRING_FUNCTIONS } from './strings';

export const FUNCTIONS: ReadonlyMap<string, BuiltIn> = new Map(
  Object.entries({ ...NUMBER_FUNCTIONS, ...STRING_FUNCTIONS, ...DATE_FUNCTIONS }),
);

/** These need more than their arguments' values, so the evaluator has them itself. */
const SPECIAL_FORMS = new Map<string, Arity>([
  ['case', [3, 3]],
  ['exists', [1, 1]],
  ['matched_terms', [0, 1]],
]);

export function arityOf(name: string): Arity | undefined {
  return FUNCTIONS.get(name)?.arity ?? SPECIAL_FORMS.get(name);
}
