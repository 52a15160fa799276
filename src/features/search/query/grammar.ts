import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import type { Field } from '../schema/definition';
import { dropEscapes, lowerCase } from '../text/letters';
import { applyAttribute } from './attributes';
import { readTokens, type Token, type TokenKind } from './lexer';
import { join, type Parsed, QueryNode } from './nodes';

export const MAX_DEPTH = 256;
const MAX_FUZZY_DISTANCE = 3;
/** A parameter counts each time that it is used. */
const MAX_PARAMETER_MIB = 32;
const MAX_SHOWN_BYTES = 256;

/** What a query is read against. */
export interface Scope {
  readonly dialect: number;
  readonly params: ReadonlyMap<string, string>;
  readonly stopWords: ReadonlySet<string>;
  field(name: string): Field | undefined;
}

/** How tightly each token holds on to what stands before it. One that is not here ends an expression. */
export type Grips = Readonly<Partial<Record<TokenKind, number>>>;

/** What the dialects have in common: expressions that are joined by standing side by side, by `|`, and by `=>`. */
export abstract class Grammar {
  protected readonly tokens: readonly Token[];
  protected at = 0;
  private depth = 0;
  private parameterBytes = 0;

  constructor(
    query: string,
    protected readonly scope: Scope,
    private readonly grips: Grips,
    /** What the right operands of an intersection and of a union hold on to. */
    private readonly operands: { readonly intersection: number; readonly union: number },
  ) {
    this.tokens = readTokens(query, scope.dialect);
  }

  parse(): QueryNode {
    const root = this.is('end') ? undefined : this.query();
    this.expect('end');
    return root ?? new QueryNode({ kind: 'none' });
  }

  protected abstract query(): Parsed;

  protected abstract operand(): Parsed;

  /** The value of an attribute. */
  protected abstract value(): string;

  /** The word of a fuzzy term, as it is indexed. */
  protected abstract word(): string;

  protected get next(): Token {
    return this.tokens[this.at];
  }

  /** An operand, and all that follows with a grip above this. */
  protected expression(above = 0): Parsed {
    if (++this.depth > MAX_DEPTH) throw new ReplyError(`Query is nested more than ${MAX_DEPTH} deep`);
    const { operands, scope } = this;
    let left = this.operand();
    while ((this.grips[this.next.kind] ?? 0) > above && !this.endsExpression()) {
      if (this.take('=>')) this.attributes(left);
      else if (this.take('|')) left = join('union', left, this.expression(operands.union), scope.dialect > 1);
      else left = join('intersection', left, this.expression(operands.intersection), scope.dialect > 1);
    }
    this.depth--;
    return left;
  }

  /** Whether the next token is left for the caller, whatever its grip. */
  protected endsExpression(): boolean {
    return false;
  }

  protected get isOutermost(): boolean {
    return this.depth === 1;
  }

  /** After `=>`. */
  protected attributes(node: Parsed): void {
    this.expect('{');
    while (!this.take('}')) {
      if (this.take(';')) continue;
      const { text: name } = this.expect('parameter');
      this.expect(':');
      const value = this.value();
      if (!this.is('}')) this.expect(';');
      if (node) applyAttribute(node, name, value);
    }
  }

  protected fuzzy(): QueryNode {
    let distance = 0;
    while (distance < MAX_FUZZY_DISTANCE && this.take('%')) distance++;
    const text = this.word();
    for (let i = 0; i < distance; i++) this.expect('%');
    return new QueryNode({ kind: 'fuzzy', text, distance });
  }

  protected affix(): QueryNode {
    const { kind, text, isParameter } = this.tokens[this.at++];
    return new QueryNode({
      kind: 'affix',
      text: isParameter ? this.parameter(text) : dropEscapes(text),
      isPrefix: kind !== 'suffix',
      isSuffix: kind !== 'prefix',
    });
  }

  protected number(): number {
    let sign = 1;
    while (this.take('-')) sign = -sign;
    const { text } = this.expect('number');
    return sign * (/inf/i.test(text) ? parseDoubleText(text) : Number(text));
  }

  protected parameter(name: string): string {
    const value = this.scope.params.get(name);
    if (value === undefined) throw new ReplyError(`No such parameter \`${name}\``);
    this.parameterBytes += value.length;
    if (this.parameterBytes > MAX_PARAMETER_MIB * 1024 ** 2)
      throw new ReplyError(`Query uses more than ${MAX_PARAMETER_MIB} MiB of parameters`);
    return value;
  }

  protected isStopWord({ kind, text }: Token): boolean {
    return kind === 'term' && this.scope.stopWords.has(lowerCase(text));
  }

  protected is(...kinds: TokenKind[]): boolean {
    return kinds.includes(this.next.kind);
  }

  protected isAfterNext(kind: TokenKind): boolean {
    return this.tokens[this.at + 1]?.kind === kind;
  }

  protected take(kind: TokenKind): boolean {
    const isNext = this.next.kind === kind;
    if (isNext) this.at++;
    return isNext;
  }

  protected expect(...kinds: TokenKind[]): Token {
    if (!this.is(...kinds)) throw this.error();
    return this.tokens[this.at++];
  }

  protected error(what = 'Syntax error', { offset, text }: Token = this.next): ReplyError {
    return new ReplyError(`${what} at offset ${offset} near ${text.slice(0, MAX_SHOWN_BYTES)}`);
  }
}

/** A term as it is indexed. */
export function normalize(text: string): string {
  return lowerCase(dropEscapes(text));
}
