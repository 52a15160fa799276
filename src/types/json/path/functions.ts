// The functions and arithmetic of paths. Where one does not apply, its result is Nothing, never an error.

import { Slice } from '../../../base/bytes/slice';
import { JsonNode } from '../stored/node';
import { writeList } from '../stored/writing';
import type { Numeric } from '../text/numbers';
import { type Sink, TextBuffer, write } from '../text/strings';
import type { Work } from '../work';
import {
  type Context,
  childrenOf,
  elementsOf,
  FALSE,
  NOTHING,
  numberOperand,
  numericOf,
  type Operand,
  operandOf,
  single,
  sizeOf,
  stringOf,
  TRUE,
} from './operand';

export interface PathFunction {
  /** Undefined for one or more. */
  readonly arity: number | undefined;
  run(operands: readonly Operand[], context: Context): Operand;
}

const QUOTE_TEXT = Slice.of('"');

function ifInt64(value: bigint): bigint | undefined {
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

function onNumber(compute: (value: Numeric) => Numeric | undefined): PathFunction {
  return {
    arity: 1,
    run([operand]) {
      const value = numericOf(operand);
      return value === undefined ? NOTHING : numberOperand(compute(value));
    },
  };
}

function rounding(round: (value: number) => number): PathFunction {
  return onNumber((value) => (typeof value === 'bigint' ? value : ifInt64(BigInt(round(value)))));
}

/** Integers give an integer where `exactly` has one that fits. */
function operator(
  nearly: (a: number, b: number) => number,
  exactly?: (a: bigint, b: bigint) => bigint | undefined,
): PathFunction {
  return {
    arity: 2,
    run(operands) {
      const [a, b] = operands.map(numericOf);
      if (a === undefined || b === undefined) return NOTHING;
      const exact = typeof a === 'bigint' && typeof b === 'bigint' ? exactly?.(a, b) : undefined;
      return numberOperand(
        (exact === undefined ? undefined : ifInt64(exact)) ?? nearly(Number(a), Number(b)),
      );
    },
  };
}

function aggregate(compute: (values: readonly number[]) => number): PathFunction {
  return {
    arity: 1,
    run([operand], { work }) {
      const elements = elementsOf(operand, work);
      if (!elements?.length || !elements.every((element) => element.isNumber)) return NOTHING;
      return numberOperand(compute(elements.map((element) => element.number)));
    },
  };
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value);
const mean = (values: readonly number[]): number => sum(values) / values.length;

function deviation(values: readonly number[]): number {
  const middle = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)));
}

function elementAt(operand: Operand, index: number, { work }: Context): Operand {
  const node = single(operand);
  if (!node) return operandOf(operand.nodes.at(index));
  if (!node.isArray) return NOTHING;
  work.visit(node);
  const position = index < 0 ? index + node.size : index;
  return position < 0 ? NOTHING : operandOf(node.at(position));
}

function matching(extent: 'whole' | 'part'): PathFunction {
  return {
    arity: 2,
    run(operands, { work, regexes }) {
      const [subject, regex] = operands.map((operand) => stringOf(single(operand), work));
      return subject && regex && regexes.matches(regex, extent, subject) ? TRUE : FALSE;
    },
  };
}

function concat(operands: readonly Operand[], { work }: Context): Operand {
  const out = new TextBuffer();
  write(out, QUOTE_TEXT);
  for (const node of operands.map(single)) {
    if (!node?.isString) return NOTHING;
    const { text } = node;
    work.spendBytes(text.length);
    write(out, text.part(1, text.length - 2));
  }
  write(out, QUOTE_TEXT);
  return operandOf(JsonNode.of(out.take()));
}

function keys([operand]: readonly Operand[], { work }: Context): Operand {
  if (operand.isList || (operand.nodes.length <= 1 && !single(operand)?.isObject)) return NOTHING;
  const members: JsonNode[] = [];
  for (const node of operand.nodes) if (node.isObject) childrenOf(node, work, members);
  return { nodes: members.map((member) => JsonNode.of(member.nameText)), isList: true };
}

function asArray(nodes: readonly JsonNode[], work: Work): JsonNode {
  const out = new TextBuffer();
  const sink: Sink = {
    raw(block, start, length) {
      work.spendBytes(length);
      out.raw(block, start, length);
    },
  };
  writeList(sink, nodes);
  return JsonNode.of(out.take());
}

function append([receiver, added]: readonly Operand[], { work }: Context): Operand {
  if (added.nodes.length === 0 && !added.isList) return NOTHING;
  const nodes = [...(elementsOf(receiver, work) ?? receiver.nodes)];
  work.collect(nodes, single(added) ?? asArray(added.nodes, work));
  return { nodes, isList: true };
}

export const FUNCTIONS: ReadonlyMap<string, PathFunction> = new Map(
  Object.entries<PathFunction>({
    '+': operator(
      (a, b) => a + b,
      (a, b) => a + b,
    ),
    '-': operator(
      (a, b) => a - b,
      (a, b) => a - b,
    ),
    '*': operator(
      (a, b) => a * b,
      (a, b) => a * b,
    ),
    '/': operator((a, b) => a / b),
    '%': operator(
      (a, b) => a % b,
      (a, b) => (b === 0n ? undefined : a % b),
    ),
    'unary+': onNumber((value) => value),
    'unary-': onNumber((value) => (typeof value === 'bigint' ? (ifInt64(-value) ?? -Number(value)) : -value)),
    abs: onNumber((value) =>
      typeof value === 'bigint' ? ifInt64(value < 0n ? -value : value) : Math.abs(value),
    ),
    ceiling: rounding(Math.ceil),
    floor: rounding(Math.floor),

    sum: aggregate(sum),
    avg: aggregate(mean),
    stddev: aggregate(deviation),
    min: aggregate((values) => values.reduce((a, b) => Math.min(a, b))),
    max: aggregate((values) => values.reduce((a, b) => Math.max(a, b))),

    length: {
      arity: 1,
      run([operand], { work }) {
        const size = sizeOf(operand, work);
        return size === undefined ? NOTHING : numberOperand(BigInt(size));
      },
    },
    count: { arity: 1, run: ([{ nodes }]) => numberOperand(BigInt(nodes.length)) },
    value: { arity: 1, run: ([{ nodes }]) => (nodes.length === 1 ? operandOf(nodes[0]) : NOTHING) },
    first: { arity: 1, run: ([operand], context) => elementAt(operand, 0, context) },
    last: { arity: 1, run: ([operand], context) => elementAt(operand, -1, context) },
    index: {
      arity: 2,
      run([operand, indexOperand], context) {
        const index = numericOf(indexOperand);
        return index === undefined ? NOTHING : elementAt(operand, Math.trunc(Number(index)), context);
      },
    },

    match: matching('whole'),
    search: matching('part'),
    concat: { arity: undefined, run: concat },
    keys: { arity: 1, run: keys },
    append: { arity: 2, run: append },
  }),
);
