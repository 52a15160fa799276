// What Redis refuses in a query that is well formed.

import { ReplyError } from '../../../base/errors';
import { formatFixed } from '../../../base/numbers/printf';
import { ALL_FIELDS, type Definition, type Field, FieldType, isInMask, NOT_TEXT } from '../schema/definition';
import { compileFieldPath } from '../schema/paths';
import type { Interval } from '../storage/number-rows';
import type { Budget } from './budget';
import { ANY_SLOP, type QueryNode } from './nodes';
import type { QueryOptions } from './options';

const NOT_INDEXED_EMPTY = new ReplyError(
  'Use `INDEXEMPTY` in field creation in order to index and query for empty strings',
);

function isEmpty({ clause }: QueryNode): boolean {
  return clause.kind === 'term' && clause.text === '';
}

function lacksEmpty({ type, indexesEmpty }: Field): boolean {
  return (type === FieldType.Text || type === FieldType.Tag) && !indexesEmpty;
}

/** One walk over the tree of a query. */
export class Checks {
  /** As in Redis, a tag field with INDEXEMPTY excuses the tag clauses after it too. */
  private refusesEmptyTags: boolean;

  constructor(
    private readonly definition: Definition,
    private readonly options: QueryOptions,
    private readonly budget: Budget,
  ) {
    this.refusesEmptyTags = options.refusesEmptyTags;
  }

  check(node: QueryNode): void {
    const { clause, children } = node;
    this.budget.step();
    if (clause.kind === 'tag') return this.checkTags(clause.field, children);
    if (isEmpty(node)) this.checkEmptyText(node);
    else if (clause.kind === 'range') this.checkRange(clause.field, clause.interval);
    else if (clause.kind === 'intersection' || clause.kind === 'phrase') this.checkOrder(node);
    for (const child of children) this.check(child);
  }

  private checkTags({ indexesEmpty }: Field, tags: readonly QueryNode[]): void {
    this.refusesEmptyTags &&= !indexesEmpty;
    if (this.refusesEmptyTags && tags.some(isEmpty)) throw NOT_INDEXED_EMPTY;
  }

  private checkEmptyText({ fields }: QueryNode): void {
    if (fields === ALL_FIELDS) return;
    const named = this.definition.textFields.filter(({ textId }) => isInMask(textId, fields));
    if (named.length > 0 && named.every(lacksEmpty)) throw NOT_INDEXED_EMPTY;
  }

  /** Redis looks at ranges only on its way to empty strings, which it skips in an index that takes them all. */
  private checkRange({ name }: Field, { min, max }: Interval): void {
    if (min > max && this.definition.fields.some(lacksEmpty))
      throw new ReplyError(
        `Invalid numeric range (min > max): @${name}:[${formatFixed(min)} ${formatFixed(max)}]`,
      );
  }

  /**
   * What a path such as `$.names[*]` finds is in no set order. Redis 8.0 tells the fields of a clause by their places in
   * the schema, and later versions by their ids, so only what both refuse is refused.
   */
  private checkOrder({ fields, slop, isInOrder }: QueryNode): void {
    const { definition, options } = this;
    const asksOrder =
      slop !== ANY_SLOP || isInOrder !== undefined || options.slop !== ANY_SLOP || options.isInOrder;
    if (!asksOrder || !definition.isJson || !definition.keepsPositions) return;
    for (const [place, { name, path, textId }] of definition.fields.entries()) {
      const isNamed = textId !== NOT_TEXT && isInMask(textId, fields) && isInMask(place, fields);
      if (isNamed && name !== path && !compileFieldPath(path).isSingleValued)
        throw new ReplyError(`slop/inorder are not supported for field with undefined ordering \`${name}\``);
    }
  }
}
