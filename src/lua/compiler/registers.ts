// Lua's instructions read a function's own locals straight from their registers. So in `a + f()`, `a < f()`,
// `a[f()]` and `a[k] = f()`, a local is read after the call, which may have changed it. Any other operand, and any
// in a concatenation or a list, is copied in its turn.

import type { FunctionScope, Variable } from '../parser/scopes';
import { type Expression, withoutParentheses } from '../parser/tree';

/** Whether Lua's compiler can see that the expression is always true, or always false. */
function isAlways(truth: boolean, given: Expression): boolean {
  const node = withoutParentheses(given);
  if (node.kind === 'constant') return (node.value !== undefined && node.value !== false) === truth;
  if (node.kind === 'unary') return node.operator === 'not' && isAlways(!truth, node.operand);
  if (node.kind !== 'logical' || !isAlways(truth, node.right)) return false;
  return node.operator === (truth ? 'or' : 'and') || isAlways(truth, node.left);
}

/** The operand that `and` or `or` is sure to give, as in `true and a`; for any other expression, itself. */
export function outcomeOf(given: Expression): Expression {
  const node = withoutParentheses(given);
  return node.kind === 'logical' && isAlways(node.operator === 'and', node.left)
    ? outcomeOf(node.right)
    : node;
}

/** The local that an operand is read from, if a call can change it before it is read. */
export function registerOf(operand: Expression, scope: FunctionScope): Variable | undefined {
  const node = outcomeOf(operand);
  return node.kind === 'local' && node.variable.owner === scope && node.variable.isBoxed
    ? node.variable
    : undefined;
}
