import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Label } from './labels';

/** Each is tried on every series that the narrowest finds. */
const MAX_EXPRESSIONS = 1024;
const MAX_EXPRESSION_BYTES = 4 * 1024 * 1024;

const MALFORMED = new ReplyError('ERR TSDB: failed parsing labels');
const NO_MATCHER = new ReplyError('ERR TSDB: please provide at least one matcher');
const TOO_LARGE = new ReplyError('ERR TSDB: the filter is too large');

/** That a series has a label, or that it does not. */
interface Condition {
  readonly name: string;
  /** Undefined for any. */
  readonly values: ReadonlySet<string> | undefined;
  readonly isWanted: boolean;
}

/** A condition that only series with one of these labels meet, so that the index can find them. */
export type Matcher = Condition & { readonly values: ReadonlySet<string> };

function parseList(text: string): Set<string> {
  const values = text === '()' ? [] : text.slice(1, -1).split(',');
  if (!text.endsWith(')') || values.includes('')) throw MALFORMED;
  return new Set(values);
}

/** `name=` and `name!=` compare with the empty value, which a series has when it lacks the label. */
function parseCondition(expression: string): Condition {
  const equalsAt = expression.indexOf('=');
  const isNegated = expression[equalsAt - 1] === '!';
  const name = expression.slice(0, isNegated ? equalsAt - 1 : equalsAt);
  if (equalsAt < 0 || name === '') throw MALFORMED;
  // Redis reads `==` as `=`.
  const value = expression.slice(equalsAt).replace(/^=+/, '');
  if (value === '') return { name, values: undefined, isWanted: isNegated };
  return { name, values: value.startsWith('(') ? parseList(value) : new Set([value]), isWanted: !isNegated };
}

export class Filter {
  /** One at least. */
  readonly matchers: readonly Matcher[];
  private readonly conditions: readonly Condition[];

  constructor(expressions: readonly Slice[]) {
    const bytes = expressions.reduce((sum, { length }) => sum + length, 0);
    if (expressions.length > MAX_EXPRESSIONS || bytes > MAX_EXPRESSION_BYTES) throw TOO_LARGE;
    this.conditions = expressions.map((expression) => parseCondition(expression.toString()));
    this.matchers = this.conditions.filter((it): it is Matcher => it.isWanted && it.values !== undefined);
    if (this.matchers.length === 0) throw NO_MATCHER;
  }

  accepts(labels: readonly Label[]): boolean {
    return this.conditions.every(
      ({ name, values, isWanted }) =>
        labels.some((label) => label[0] === name && (values?.has(label[1]) ?? true)) === isWanted,
    );
  }
}
