import { ITEMS_PER_BATCH } from '../parser/expressions';
import { type Constructor, constantOf, type Expression, isMultiple } from '../parser/tree';
import { arrayOf, type Body, type Code, type List, spread } from './unit';

/** What a constructor's fields need of the compiler of expressions. */
interface Values {
  value(node: Expression): Code;
  list(nodes: readonly Expression[]): List;
  withOperands(nodes: readonly Expression[], build: (...operands: Code[]) => Code): Code;
}

/** Lua's bytecode holds a constructor's sizes as four leading bits and an exponent, rounded up. */
function encodedSize(size: number): number {
  let [mantissa, exponent] = [size, 0];
  for (; mantissa >= 16; exponent++) mantissa = (mantissa + 1) >> 1;
  return mantissa << exponent;
}

export function compileConstructor(body: Body, values: Values, { fields }: Constructor): string {
  const items = fields.filter(({ key }) => !key);
  const last = fields.at(-1);
  const isOpen = last !== undefined && !last.key && isMultiple(last.value);
  const itemCount = items.length - Number(isOpen);
  if (items.length === fields.length && encodedSize(itemCount) === itemCount) {
    return `new Table([${spread(values.list(items.map((item) => item.value))).join(', ')}])`;
  }
  return body.withTemporaries(1, (table) => {
    let index = 0;
    const steps = fields.map((field) => {
      const { key, value, line } = field;
      if (isOpen && field === last) return `ops.append(${table}, ${index}, ${arrayOf(values.list([value]))})`;
      if (!key) return `${table}.array[${index++}] = ${values.value(value).js}`;
      if (typeof constantOf(key) === 'string')
        return `${table}.set(${values.value(key).js}, ${values.value(value).js})`;
      const waiting = `${index - (index % ITEMS_PER_BATCH)}, ${index}`;
      return values.withOperands([key, value], (a, b) => ({
        js: `ops.setField(${table}, ${a.js}, ${b.js}, ${waiting}, ${body.site(line)})`,
      })).js;
    });
    const sizes = `${encodedSize(itemCount)}, ${encodedSize(fields.length - items.length)}`;
    return `(${table} = Table.sized(${sizes}), ${steps.join(', ')}, ${table})`;
  });
}
