// The comparisons of filters. Where a side has several nodes, any of them will do.

import { areEqual, compareNumbers } from '../stored/equality';
import { type JsonNode, Kind } from '../stored/node';
import type { Work } from '../work';
import { type Context, elementsOf, type Operand, operandOf, sizeOf, stringOf } from './operand';

type Relation = (left: Operand, right: Operand, context: Context) => boolean;

function anyPair(holds: (a: JsonNode, b: JsonNode, context: Context) => boolean): Relation {
  return (left, right, context) => {
    for (const a of left.nodes) {
      context.work.spend(right.nodes.length);
      for (const b of right.nodes) if (holds(a, b, context)) return true;
    }
    return false;
  };
}

/** NaN for values that have no order. */
function compare(a: JsonNode, b: JsonNode, work: Work): number {
  if (a.isNumber && b.isNumber) return compareNumbers(a, b);
  if (a.kind !== b.kind || a.isContainer) return NaN;
  const [x, y] = [stringOf(a, work), stringOf(b, work)];
  return x && y ? x.compare(y) : Number(a.boolean) - Number(b.boolean);
}

const not =
  (relation: Relation): Relation =>
  (left, right, context) =>
    !relation(left, right, context);

const equal = anyPair((a, b, { work }) => areEqual(a, b, 'by value', work));

const matches = anyPair((a, b, { work, regexes }) => {
  const [subject, regex] = [stringOf(a, work), stringOf(b, work)];
  return subject !== undefined && regex !== undefined && regexes.matches(regex, 'part', subject);
});

function listOf(operand: Operand, work: Work): Operand {
  return { nodes: elementsOf(operand, work) ?? [], isList: true };
}

const member: Relation = (left, right, context) =>
  !left.isList && equal(left, listOf(right, context.work), context);

/** A list as a whole, or else each of the nodes. */
function wholesOf(operand: Operand): Operand[] {
  return operand.isList ? [operand] : operand.nodes.map(operandOf);
}

function sharing(quantifier: 'every' | 'some'): Relation {
  return (left, right, context) => {
    const others = listOf(right, context.work);
    const isShared = (element: JsonNode): boolean => equal(operandOf(element), others, context);
    return wholesOf(left).some((whole) => elementsOf(whole, context.work)?.[quantifier](isShared));
  };
}

function sizing(holds: (size: number, wanted: JsonNode) => boolean): Relation {
  return (left, right, { work }) =>
    wholesOf(left).some((whole) => {
      const size = sizeOf(whole, work);
      work.spend(right.nodes.length);
      return size !== undefined && right.nodes.some((wanted) => holds(size, wanted));
    });
}

const hasSize = sizing((size, wanted) => wanted.isNumber && Math.trunc(wanted.number) === size);

export const RELATIONS: Readonly<Record<string, Relation>> = {
  '==': equal,
  '!=': not(equal),
  '<': anyPair((a, b, { work }) => compare(a, b, work) < 0),
  '<=': anyPair((a, b, { work }) => compare(a, b, work) <= 0),
  '>': anyPair((a, b, { work }) => compare(a, b, work) > 0),
  '>=': anyPair((a, b, { work }) => compare(a, b, work) >= 0),
  '=~': matches,
  in: member,
  nin: not(member),
  subsetof: sharing('every'),
  anyof: sharing('some'),
  noneof: not(sharing('some')),
  size: hasSize,
  sizeof: hasSize,
  empty: sizing((size, wanted) => wanted.kind === Kind.Boolean && wanted.boolean === (size === 0)),
};
