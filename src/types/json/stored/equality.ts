import { DISTINCT_DIGITS } from '../text/numbers';
import type { Work } from '../work';
import { type JsonNode, Kind } from './node';

/** Two integers compare exactly, and other numbers as doubles. */
export function compareNumbers(a: JsonNode, b: JsonNode): number {
  const difference = a.number - b.number;
  if (difference !== 0 || a.end - a.start <= DISTINCT_DIGITS) return difference;
  return a.kind === Kind.Integer && b.kind === Kind.Integer
    ? Number(BigInt(a.integer) - BigInt(b.integer))
    : 0;
}

/** The order of members does not count. With 'by kind', an integer differs from every float. */
export function areEqual(a: JsonNode, b: JsonNode, numbers: 'by value' | 'by kind', work: Work): boolean {
  const { kind } = a;
  if (a.isNumber && b.isNumber)
    return (numbers === 'by value' || kind === b.kind) && compareNumbers(a, b) === 0;
  if (kind !== b.kind) return false;
  if (!a.isContainer) {
    const [x, y] = [a.text, b.text];
    if (x.length === y.length) work.spendBytes(x.length);
    return x.equals(y);
  }
  if (a.size !== b.size) return false;
  let counterpart = a.isArray ? b.first() : undefined;
  for (let child = a.first(); child; child = child.next()) {
    if (a.isObject) {
      work.visit(b);
      counterpart = b.member(child.nameText.toString());
    }
    if (!counterpart) return false;
    work.visit(child);
    work.visit(counterpart);
    if (!areEqual(child, counterpart, numbers, work)) return false;
    if (a.isArray) counterpart = counterpart.next();
  }
  return true;
}
