import { ReplyError } from '../../../base/errors';
import type { JsonNode } from '../stored/node';
import type { Work } from '../work';
import { FUNCTIONS, type PathFunction } from './functions';
import { type Context, childrenOf, FALSE, NOTHING, type Operand, operandOf } from './operand';
import { Regexes } from './regexes';
import { RELATIONS } from './relations';
import type { Path, Selector, Step, Term, Test } from './syntax';

const IS_PROJECTION = new ReplyError(
  'ERR computed/projection expressions are only supported by JSON.GET/JSON.MGET/JSON.RESP',
);
/** A call makes its result's text. */
const STEPS_PER_CALL = 8;

/** The nodes that a path matches, in Redis's order. */
export function select(root: JsonNode, { steps, projection }: Path, work: Work): JsonNode[] {
  if (projection) throw IS_PROJECTION;
  return steps.length === 0 ? [root] : new Evaluation(root, work).follow(root, steps);
}

/** The same, or the values that it computes. */
export function selectOrCompute(root: JsonNode, path: Path, work: Work): readonly JsonNode[] {
  return path.projection
    ? new Evaluation(root, work).valueOf(path.projection, root).nodes
    : select(root, path, work);
}

/** As in Redis, an index before the start is the start. */
function positionIn(array: JsonNode, index: number): number {
  return index < 0 ? Math.max(0, array.size + index) : index;
}

/** The next node in document order that is still inside `top`. It keeps no stack, however deep the document. */
function following(node: JsonNode, top: JsonNode): JsonNode | undefined {
  let next = node.first();
  for (let at = node; !next && at !== top; at = at.parent as JsonNode) next = at.next();
  return next;
}

class Evaluation implements Context {
  private madeRegexes: Regexes | undefined = undefined;

  constructor(
    private readonly root: JsonNode,
    readonly work: Work,
  ) {}

  get regexes(): Regexes {
    this.madeRegexes ??= new Regexes(this.work);
    return this.madeRegexes;
  }

  follow(start: JsonNode, steps: readonly Step[]): JsonNode[] {
    let nodes = [start];
    for (let i = 0; i < steps.length && nodes.length > 0; i++) {
      const { selector, isRecursive } = steps[i];
      const found: JsonNode[] = [];
      for (const top of nodes) {
        for (
          let node: JsonNode | undefined = top;
          node;
          node = isRecursive ? following(node, top) : undefined
        ) {
          this.work.visit(node);
          if (node.isContainer) this.apply(selector, node, found);
        }
      }
      nodes = found;
    }
    return nodes;
  }

  valueOf(term: Term, current: JsonNode): Operand {
    this.work.spend(1);
    if (term.kind === 'literal') return operandOf(term.value);
    if (term.kind === 'query')
      return { nodes: this.follow(term.from === '$' ? this.root : current, term.steps), isList: false };
    const { operands } = term;
    const { run, arity = Math.max(1, operands.length) } = FUNCTIONS.get(term.name) as PathFunction;
    if (operands.length !== arity) return NOTHING;
    const values = operands.map((operand) => this.valueOf(operand, current));
    this.work.spend(STEPS_PER_CALL + values[0].nodes.length);
    return run(values, this);
  }

  private apply(selector: Selector, container: JsonNode, found: JsonNode[]): void {
    switch (selector.kind) {
      case 'names':
        for (const name of selector.names) {
          this.work.spendBytes(name.length);
          this.keep(container.member(name), container, found);
        }
        break;
      case 'indexes':
        if (container.isArray)
          for (const index of selector.indexes)
            this.keep(container.at(positionIn(container, index)), container, found);
        break;
      case 'slice':
        if (container.isArray) this.slice(selector, container, found);
        break;
      case 'all':
        childrenOf(container, this.work, found);
        break;
      case 'filter':
        for (let child = container.first(); child; child = child.next()) {
          this.work.visit(child);
          if (this.holds(selector.test, child)) this.work.collect(found, child);
        }
    }
  }

  private keep(child: JsonNode | undefined, searched: JsonNode, found: JsonNode[]): void {
    this.work.visit(searched);
    if (child) this.work.collect(found, child);
  }

  private slice(
    { start, end, step }: Selector & { kind: 'slice' },
    array: JsonNode,
    found: JsonNode[],
  ): void {
    const from = positionIn(array, start);
    const to = positionIn(array, end);
    for (let element = array.at(from); element && element.position < to; element = element.next()) {
      this.work.visit(element);
      if ((element.position - from) % step === 0) this.work.collect(found, element);
    }
  }

  private holds(test: Test, current: JsonNode): boolean {
    switch (test.kind) {
      case 'and':
        return test.tests.every((part) => this.holds(part, current));
      case 'or':
        return test.tests.some((part) => this.holds(part, current));
      case 'not':
        return !this.holds(test.test, current);
      case 'relation':
        return RELATIONS[test.name](
          this.valueOf(test.left, current),
          this.valueOf(test.right, current),
          this,
        );
      default: {
        // A `false` in the document or the path is there like any other value. Only a function's fails.
        const value = this.valueOf(test, current);
        return value !== FALSE && value.nodes.length > 0;
      }
    }
  }
}
