// Dialect 1. Words that stand side by side are one operand, `|` holds tighter than a space, and `-` and `~` reach far
// to the right. A field that the schema lacks is no error.

import { type Field, maskOf } from '../schema/definition';
import { dropEscapes } from '../text/letters';
import { circleOf } from './circles';
import { Grammar, type Grips, normalize, type Scope } from './grammar';
import { type Parsed, QueryNode, termNode, wrap } from './nodes';

enum Grip {
  Tilde = 1,
  Quote,
  Minus,
  Operand,
  Bar,
  Arrow,
}

const GRIPS: Grips = {
  '~': Grip.Tilde,
  '"': Grip.Quote,
  '-': Grip.Minus,
  number: Grip.Operand,
  term: Grip.Operand,
  prefix: Grip.Operand,
  suffix: Grip.Operand,
  infix: Grip.Operand,
  '%': Grip.Operand,
  '(': Grip.Operand,
  field: Grip.Operand,
  '|': Grip.Bar,
  '=>': Grip.Arrow,
};

export class FirstGrammar extends Grammar {
  constructor(query: string, scope: Scope) {
    super(query, scope, GRIPS, { intersection: Grip.Operand, union: Grip.Bar });
  }

  protected query(): Parsed {
    return this.take('*') ? new QueryNode({ kind: 'all' }) : this.expression();
  }

  protected operand(): Parsed {
    if (this.take('-')) return wrap('not', this.expression(Grip.Minus));
    if (this.take('~')) return wrap('optional', this.expression(Grip.Tilde));
    if (this.is('prefix', 'suffix', 'infix')) return this.affix();
    if (this.is('%')) return this.fuzzy();
    if (this.is('field')) return this.fieldClause();
    if (this.take('"')) return this.phrase();
    if (this.take('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    if (this.isStopWord(this.next)) return void this.at++;
    const terms = this.words(false).map((text) => termNode(normalize(text)));
    return terms.length === 1 ? terms[0] : new QueryNode({ kind: 'intersection' }, terms);
  }

  protected value(): string {
    return this.expect('term', 'number').text;
  }

  protected word(): string {
    return normalize(this.value());
  }

  /** One word or more. From the third on, numbers and stop words belong to them only between quotes or braces. */
  private words(isEnclosed: boolean): string[] {
    if (this.isStopWord(this.next)) throw this.error();
    const words = [this.value()];
    while (this.is('term', 'number')) {
      const isStopWord = this.isStopWord(this.next);
      const isLate = words.length > 1;
      if (isStopWord ? !(isLate && isEnclosed) : isLate && !isEnclosed && this.is('number')) break;
      const word = this.value();
      if (!isStopWord) words.push(word);
    }
    return words;
  }

  private phrase(): QueryNode {
    const terms = this.words(true).map((text) => termNode(normalize(text), true));
    this.expect('"');
    return terms.length === 1 ? terms[0] : new QueryNode({ kind: 'phrase' }, terms);
  }

  private fieldClause(): Parsed {
    const fields = [this.scope.field(dropEscapes(this.expect('field').text))];
    while (this.take('|')) fields.push(this.scope.field(dropEscapes(this.value())));
    this.expect(':');
    if (fields.length === 1 && this.take('{')) return this.tags(fields[0]);
    if (fields.length === 1 && this.take('[')) return this.brackets(fields[0]);
    return this.expression(Grip.Operand)?.limitTo(fields.reduce((mask, field) => mask | maskOf(field), 0n));
  }

  /** The closing brace may be missing or repeated, and a bar after it goes on with the list. */
  private tags(field: Field | undefined): Parsed {
    const tags: QueryNode[] = [];
    do {
      tags.push(this.tag());
      while (this.take('}'));
    } while (this.take('|'));
    return field && new QueryNode({ kind: 'tag', field }, tags);
  }

  private tag(): QueryNode {
    if (this.is('prefix', 'suffix', 'infix')) return this.affix();
    const words = this.isStopWord(this.next) ? [this.value()] : this.words(true);
    const terms = words.map((text) => termNode(dropEscapes(text)));
    return terms.length === 1 ? terms[0] : new QueryNode({ kind: 'intersection' }, terms);
  }

  private brackets(field: Field | undefined): Parsed {
    const [min, excludesMin] = this.bound();
    const [max, excludesMax] = this.bound();
    if (this.take(']'))
      return (
        field && new QueryNode({ kind: 'range', field, interval: { min, max, excludesMin, excludesMax } })
      );
    const [radius] = this.bound();
    const { text: unit } = this.expect('term');
    this.expect(']');
    const circle = circleOf(min, max, radius, unit);
    return field && new QueryNode({ kind: 'radius', field, circle });
  }

  private bound(): [value: number, isExcluded: boolean] {
    let sign = 1;
    let isExcluded = false;
    for (; this.is('(', '-'); this.at++) {
      if (this.is('(')) isExcluded = true;
      else sign = -sign;
    }
    return [sign * this.number(), isExcluded];
  }
}
