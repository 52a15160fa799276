import { Slice } from '../../../base/bytes/slice';
import { JsonNode } from '../stored/node';
import { formatNumeric, type Numeric } from '../text/numbers';
import type { Work } from '../work';
import type { Regexes } from './regexes';

/** What a term comes to. With no nodes, it is what Redis's docs call Nothing. */
export interface Operand {
  readonly nodes: readonly JsonNode[];
  /** For what `keys` and `append` make, which is one list even when it has one node or none. */
  readonly isList: boolean;
}

/** What functions and relations need. */
export interface Context {
  readonly work: Work;
  readonly regexes: Regexes;
}

export const NOTHING: Operand = { nodes: [], isList: false };
export const TRUE: Operand = textOperand('true');
export const FALSE: Operand = textOperand('false');

export function operandOf(node: JsonNode | undefined): Operand {
  return node ? { nodes: [node], isList: false } : NOTHING;
}

function textOperand(text: string): Operand {
  return operandOf(JsonNode.of(Slice.of(text)));
}

export function numberOperand(value: Numeric | undefined): Operand {
  return value === undefined || !Number.isFinite(Number(value)) ? NOTHING : textOperand(formatNumeric(value));
}

export function single({ nodes, isList }: Operand): JsonNode | undefined {
  return nodes.length === 1 && !isList ? nodes[0] : undefined;
}

export function numericOf(operand: Operand): Numeric | undefined {
  const node = single(operand);
  return node?.isNumber ? node.numeric : undefined;
}

export function childrenOf(node: JsonNode, work: Work, children: JsonNode[] = []): JsonNode[] {
  for (let child = node.first(); child; child = child.next()) {
    work.visit(child);
    work.collect(children, child);
  }
  return children;
}

/** Of one array, or else the nodes themselves unless there is just one. */
export function elementsOf(operand: Operand, work: Work): readonly JsonNode[] | undefined {
  const node = single(operand);
  if (node) return node.isArray ? childrenOf(node, work) : undefined;
  return operand.nodes.length > 0 || operand.isList ? operand.nodes : undefined;
}

/** Undefined for what is no string. */
export function stringOf(node: JsonNode | undefined, work: Work): Slice | undefined {
  if (!node?.isString) return undefined;
  work.spendBytes(node.text.length);
  return node.string;
}

/** The characters of a string, or the children of an array, an object or a list. */
export function sizeOf(operand: Operand, work: Work): number | undefined {
  if (operand.isList) return operand.nodes.length;
  const node = single(operand);
  if (node?.isContainer) {
    work.visit(node);
    return node.size;
  }
  const bytes = stringOf(node, work);
  if (!bytes) return undefined;
  let characters = 0;
  // Bytes that go on with a character start with the bits 10.
  for (let i = 0; i < bytes.length; i++) if (bytes.byteAt(i) >> 6 !== 0b10) characters++;
  return characters;
}
