// VSIM's FILTER. An expression becomes a list of steps for a stack, so neither reading nor running it recurses.

import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { readField } from './fields';
import type { Operator } from './operators';
import { syntaxError, type Token, Tokenizer } from './tokens';
import { type FilterValue, isTrue } from './values';

const MAX_EXPRESSION_BYTES = 1024 * 1024;
const MAX_TOKENS = 4096;
const TOO_LONG = new ReplyError(
  `ERR FILTER expression is too long: the limits are ${MAX_EXPRESSION_BYTES} bytes and ${MAX_TOKENS} tokens`,
);

type Step = Exclude<Token, { kind: '(' | ')' }>;

export class Filter {
  /** The fields that it names, with their values in the element at hand. */
  private readonly fields = new Map<string, { readonly name: Slice; value: FilterValue }>();
  private readonly steps: Step[];
  private readonly stack: FilterValue[] = [];

  /** Throws a `ReplyError` for an expression that is wrong or too long. */
  constructor(expression: Slice) {
    if (expression.length > MAX_EXPRESSION_BYTES) throw TOO_LONG;
    const text = expression.toString();
    this.steps = inPostfixOrder(tokenize(text), () => syntaxError(text));
    for (const step of this.steps)
      if (step.kind === 'field') this.fields.set(step.name, { name: Slice.of(step.name), value: null });
  }

  /** An element that lacks any of the fields does not match, whatever the expression says. */
  matches(attributes: Slice | undefined): boolean {
    if (!attributes) return false;
    for (const field of this.fields.values()) {
      const value = readField(attributes, field.name);
      if (value === undefined) return false;
      field.value = value;
    }
    const { stack } = this;
    let top = -1;
    for (const step of this.steps) {
      if (step.kind === 'value') stack[++top] = step.value;
      else if (step.kind === 'field') stack[++top] = this.fields.get(step.name)?.value ?? null;
      else {
        const last = stack[top];
        if (step.operator.kind !== 'prefix') top--;
        stack[top] = Number(step.operator.apply(stack[top], last));
      }
    }
    return isTrue(stack[0]);
  }
}

function tokenize(text: string): Token[] {
  const tokenizer = new Tokenizer(text);
  const tokens: Token[] = [];
  for (let token = tokenizer.next(); token; token = tokenizer.next())
    if (tokens.push(token) > MAX_TOKENS) throw TOO_LONG;
  return tokens;
}

function comesFirst(earlier: Operator, later: Operator): boolean {
  return later.kind === 'left'
    ? earlier.precedence >= later.precedence
    : earlier.precedence > later.precedence;
}

/** Dijkstra's shunting yard. */
function inPostfixOrder(tokens: readonly Token[], malformed: () => ReplyError): Step[] {
  const steps: Step[] = [];
  const waiting: Token[] = [];
  let operands = 0;
  const release = (isDue: (operator: Operator) => boolean): void => {
    for (let top = waiting.at(-1); top?.kind === 'operator' && isDue(top.operator); top = waiting.at(-1)) {
      if (top.operator.kind !== 'prefix') operands--;
      if (operands < 1) throw malformed();
      steps.push(top);
      waiting.pop();
    }
  };
  for (const token of tokens) {
    if (token.kind === ')') {
      release(() => true);
      if (!waiting.pop()) throw malformed();
    } else if (token.kind === 'value' || token.kind === 'field') {
      steps.push(token);
      operands++;
    } else {
      if (token.kind === 'operator') release((earlier) => comesFirst(earlier, token.operator));
      waiting.push(token);
    }
  }
  release(() => true);
  if (waiting.length > 0 || operands !== 1) throw malformed();
  return steps;
}
