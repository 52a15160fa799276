// Dialects 2 to 4. A space holds tighter than `|`, and `-`, `~` and `@field:` take one operand. As in Redis, a number,
// an affix, a fuzzy term or a parameter holds tighter than all of those: `-a b*` is `-(a b*)`.

import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import { type Field, FieldType, maskOf } from '../schema/definition';
import type { Relation } from '../shapes/relations';
import type { Interval } from '../storage/number-rows';
import { dropEscapes, lowerCase } from '../text/letters';
import { usualDistanceName } from './attributes';
import { circleOf } from './circles';
import { Grammar, type Grips, normalize, type Scope } from './grammar';
import type { Comparison, Token } from './lexer';
import { type Parsed, QueryNode, termNode, type VectorClause, wrap } from './nodes';

enum Grip {
  Bar = 1,
  Operand,
  Arrow,
  Colon,
  Tight,
}

const GRIPS: Grips = {
  '|': Grip.Bar,
  field: Grip.Operand,
  quoted: Grip.Operand,
  term: Grip.Operand,
  '(': Grip.Operand,
  '~': Grip.Operand,
  '-': Grip.Operand,
  '=>': Grip.Arrow,
  number: Grip.Tight,
  prefix: Grip.Tight,
  suffix: Grip.Tight,
  infix: Grip.Tight,
  '%': Grip.Tight,
  parameter: Grip.Tight,
  pattern: Grip.Tight,
};

const INTERVALS: Readonly<Record<Comparison, (value: number) => Interval>> = {
  '==': (value) => ({ min: value, max: value }),
  '!=': (value) => ({ min: value, max: value }),
  '<': (max) => ({ min: -Infinity, max, excludesMax: true }),
  '<=': (max) => ({ min: -Infinity, max }),
  '>': (min) => ({ min, max: Infinity, excludesMin: true }),
  '>=': (min) => ({ min, max: Infinity }),
};

const RELATIONS: readonly Relation[] = ['WITHIN', 'CONTAINS', 'INTERSECTS', 'DISJOINT'];
/** A dollar sign does not part the words of a phrase. */
const PHRASE_WORD = /(?:\\[\s\S]?|[^\t-\r !"#%-/:-@[-^`{-~])+/g;

/** A field as a query names it. */
interface Named {
  readonly field: Field;
  readonly token: Token;
}

export class SecondGrammar extends Grammar {
  /** Under `@field:`, where no other field may be named. */
  private isInText = false;

  constructor(query: string, scope: Scope) {
    super(query, scope, GRIPS, { intersection: Grip.Operand, union: Grip.Bar });
  }

  protected query(): Parsed {
    const isAll = this.takeStar();
    const filter = isAll ? undefined : this.expression();
    if (!this.take('=>')) return isAll ? new QueryNode({ kind: 'all' }) : filter;
    const nearest = this.nearest(filter);
    if (this.take('=>')) this.attributes(nearest);
    return nearest;
  }

  protected override endsExpression(): boolean {
    return this.isOutermost && this.is('=>') && this.isAfterNext('[');
  }

  protected operand(): Parsed {
    if (this.take('-')) return wrap('not', this.expression(Grip.Operand));
    if (this.take('~')) return wrap('optional', this.expression(Grip.Operand));
    if (this.is('prefix', 'suffix', 'infix')) return this.affix();
    if (this.is('pattern')) return this.pattern();
    if (this.is('%')) return this.fuzzy();
    if (this.is('quoted')) return this.phrase();
    if (this.is('field') && !this.isInText) return this.fieldClause();
    if (this.isAfterNext('(') && !this.isInText && this.takeWord('ISMISSING')) return this.missing();
    if (this.take('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    return this.term();
  }

  protected value(): string {
    const { kind, text } = this.expect('term', 'number', 'quoted', 'parameter');
    return kind === 'parameter' ? this.parameter(text) : text;
  }

  protected word(): string {
    return normalize(this.value());
  }

  /** A star, in any number of parentheses. */
  private takeStar(): boolean {
    let depth = 0;
    while (this.tokens[depth].kind === '(') depth++;
    if (this.tokens[depth].kind !== '*') return false;
    this.at = depth + 1;
    for (; depth > 0; depth--) this.expect(')');
    return true;
  }

  private takeWord(word: string): boolean {
    return this.is('term') && this.next.text.toUpperCase() === word && this.take('term');
  }

  /** A number is looked for as it is written. */
  private term(): Parsed {
    const token = this.next;
    const text = this.word();
    if (this.isStopWord(token)) return undefined;
    return termNode(text, token.kind !== 'term' && !Number.isNaN(parseDoubleText(text)));
  }

  private phrase(): QueryNode {
    const words = this.expect('quoted').text.match(PHRASE_WORD) ?? [];
    return new QueryNode(
      { kind: 'phrase' },
      words.map((word) => termNode(normalize(word), true)),
    );
  }

  private pattern(): QueryNode {
    const { text, isParameter } = this.expect('pattern');
    return new QueryNode({ kind: 'pattern', text: isParameter ? this.parameter(text) : text });
  }

  private named(token: Token = this.expect('field')): Named {
    const field = this.scope.field(dropEscapes(token.text));
    if (!field) throw this.error('Unknown field', token);
    return { field, token };
  }

  private typed({ field, token }: Named, type: FieldType): Field {
    if (field.type !== type) throw this.error(`Expected a ${type} field`, token);
    return field;
  }

  private missing(): QueryNode {
    this.expect('(');
    const { field, token } = this.named();
    this.expect(')');
    if (!field.indexesMissing)
      throw this.error("'ismissing' requires defining the field with 'INDEXMISSING'", token);
    return new QueryNode({ kind: 'missing', field });
  }

  private fieldClause(): Parsed {
    const names = [this.named()];
    if (this.is('comparison')) return this.comparison(names[0]);
    while (this.take('|')) names.push(this.named(this.expect('term', 'number', 'quoted')));
    this.expect(':');
    if (names.length === 1 && this.take('{')) return this.tags(names[0]);
    if (names.length === 1 && this.take('[')) return this.brackets(names[0]);
    this.isInText = true;
    const text = this.expression(Grip.Colon);
    this.isInText = false;
    const fields = names.reduce((mask, name) => mask | maskOf(this.typed(name, FieldType.Text)), 0n);
    return text?.limitTo(fields);
  }

  private comparison(name: Named): Parsed {
    const operator = this.expect('comparison').text as Comparison;
    const interval = INTERVALS[operator](this.amount());
    const range = new QueryNode({ kind: 'range', field: this.typed(name, FieldType.Numeric), interval });
    return operator === '!=' ? wrap('not', range) : range;
  }

  private tags(name: Named): QueryNode {
    const tags: QueryNode[] = [];
    do tags.push(this.tag());
    while (this.take('|'));
    this.expect('}');
    return new QueryNode({ kind: 'tag', field: this.typed(name, FieldType.Tag) }, tags);
  }

  private tag(): QueryNode {
    if (this.is('prefix', 'suffix', 'infix')) return this.affix();
    if (this.is('pattern')) return this.pattern();
    const words: QueryNode[] = [];
    do words.push(termNode(dropEscapes(this.value())));
    while (this.is('term', 'number', 'quoted', 'parameter'));
    return words.length === 1 ? words[0] : new QueryNode({ kind: 'intersection' }, words);
  }

  private brackets(name: Named): QueryNode {
    const node = this.is('term', 'quoted') ? this.predicate(name) : this.numbers(name);
    this.expect(']');
    return node;
  }

  private predicate(name: Named): QueryNode {
    const token = this.tokens[this.at++];
    const word = token.text.toUpperCase();
    if (this.is('parameter') && !this.isAfterNext('parameter')) {
      const relation = RELATIONS.find((it) => it === word);
      if (!relation) throw this.error('Syntax error: Expecting a geoshape predicate', token);
      return new QueryNode({
        kind: 'shape',
        field: this.typed(name, FieldType.Shape),
        relation,
        text: this.value(),
      });
    }
    const radius = this.amount();
    if (word !== 'VECTOR_RANGE')
      throw this.error('Syntax error: expecting vector similarity range command', token);
    return new QueryNode({ kind: 'near', radius, vector: this.vector(name) });
  }

  private numbers(name: Named): QueryNode {
    const [min, excludesMin] = this.bound();
    const [max, excludesMax] = this.is(']') && !excludesMin ? [min, false] : this.bound();
    if (this.is(']') || excludesMin || excludesMax) {
      const interval = { min, max, excludesMin, excludesMax };
      return new QueryNode({ kind: 'range', field: this.typed(name, FieldType.Numeric), interval });
    }
    const circle = circleOf(min, max, this.amount(), this.value());
    return new QueryNode({ kind: 'radius', field: this.typed(name, FieldType.Geo), circle });
  }

  /** The parenthesis that excludes it may be in a parameter. */
  private bound(): [value: number, isExcluded: boolean] {
    const isExcluded = this.take('(');
    const given = this.is('parameter') ? this.parameter(this.next.text) : '';
    if (!given.startsWith('(')) return [this.amount(), isExcluded];
    return [this.numberIn(this.expect('parameter').text, given.slice(1)), true];
  }

  /** A number, or a parameter that holds one. */
  private amount(): number {
    const sign = this.isAfterNext('parameter') && this.take('-') ? -1 : 1;
    return this.is('parameter') ? sign * this.numberIn(this.next.text, this.value()) : this.number();
  }

  private numberIn(name: string, text: string, isValid = (value: number) => !Number.isNaN(value)): number {
    const value = parseDoubleText(text);
    if (isValid(value)) return value;
    throw new ReplyError(`Invalid numeric value (${text}) for parameter \`${name}\``);
  }

  private vector(name: Named): VectorClause {
    const { text: parameter } = this.expect('parameter');
    const field = this.typed(name, FieldType.Vector);
    return { field, parameter, blob: this.parameter(parameter), distanceName: undefined, tuning: [] };
  }

  /** From the bracket of `=>[KNN …]` on. */
  private nearest(filter: Parsed): QueryNode {
    this.expect('[');
    const command = this.expect('term');
    if (!this.is('parameter') && !/^\d+$/.test(this.next.text)) throw this.error();
    const count = this.numberIn(this.next.text, this.value(), (it) => Number.isInteger(it) && it >= 0);
    const vector = this.vector(this.named());
    if (lowerCase(command.text) !== 'knn')
      throw this.error('Syntax error: Expecting Vector Similarity command', command);
    vector.distanceName = usualDistanceName(vector);
    while (this.is('term', 'quoted')) {
      if (this.takeWord('AS')) {
        vector.distanceName = this.value();
        break;
      }
      vector.tuning.push([this.value(), this.value()]);
    }
    this.expect(']');
    return new QueryNode({ kind: 'nearest', vector, count }, filter ? [filter] : []);
  }
}
