import { ExpressionParser, MAX_LEVELS } from './expressions';
import { END, NAME } from './lexer';
import type { Variable } from './scopes';
import type { Block, Clause, Closure, Expression, ForLoop, Statement, Target } from './tree';

const BLOCK_ENDS = new Set(['end', 'else', 'elseif', 'until', END]);
/** A `for` keeps its state in three locals that no script can name. */
const LOOP_STATE = ['(for 1)', '(for 2)', '(for 3)'];

export class StatementParser extends ExpressionParser {
  private readonly plainRule = (): Statement => this.callOrAssignment();
  /** By keyword. Each starts after it, and gets its line. */
  private readonly statementRules = new Map<string, (line: number) => Statement>([
    ['local', () => this.locals()],
    ['local function', () => this.localFunction()],
    ['if', (line) => this.branches(line)],
    ['return', () => this.return()],
    ['for', (line) => this.for(line)],
    ['function', (line) => this.function(line)],
    ['while', (line) => this.while(line)],
    ['repeat', (line) => this.repeat(line)],
    ['do', (line) => this.do(line)],
    ['break', () => this.break()],
  ]);

  main(): Closure {
    const scope = this.scopes.current;
    scope.isVariadic = true;
    const body = this.statements();
    this.lexer.expect(END);
    return { kind: 'closure', scope, body };
  }

  protected closure(line: number, hasSelf: boolean): Closure {
    const { lexer, scopes } = this;
    const scope = scopes.enterFunction(line);
    const { parameters } = scope;
    lexer.expect('(');
    if (hasSelf) scopes.declare('self', parameters);
    if (lexer.token !== ')') {
      do {
        if (lexer.token === NAME) scopes.declare(lexer.expectName(), parameters);
        else if (lexer.takes('...')) scope.arg = scopes.declare('arg', parameters);
        else throw lexer.mistake("<name> or '...' expected");
      } while (!scope.arg && lexer.takes(','));
    }
    scopes.reveal(parameters);
    scope.isVariadic = scope.arg !== undefined;
    if (scope.isVariadic) parameters.pop();
    lexer.expect(')');
    const body = this.statements();
    lexer.expectClosing('end', 'function', line);
    scopes.leaveFunction();
    return { kind: 'closure', scope, body };
  }

  /** Leaves their locals in scope. */
  private statements(): Block {
    const { lexer } = this;
    const body: Statement[] = [];
    this.enterLevel();
    while (!BLOCK_ENDS.has(lexer.token)) {
      const { token } = lexer;
      body.push(this.statement());
      this.scopes.current.pending = 0;
      lexer.takes(';');
      if (token === 'return' || token === 'break') break;
    }
    this.level--;
    return body;
  }

  private block(declared?: readonly Variable[]): Block {
    const { scopes } = this;
    const count = scopes.current.visible.length;
    if (declared) scopes.reveal(declared);
    const body = this.statements();
    scopes.leaveBlock(count);
    return body;
  }

  /** From the `do` on. */
  private loopBody(opening: string, line: number, declared?: readonly Variable[]): Block {
    const { current } = this.scopes;
    current.loops++;
    const body = this.block(declared);
    current.loops--;
    this.lexer.expectClosing('end', opening, line);
    return body;
  }

  private statement(): Statement {
    const { lexer } = this;
    const { token, line } = lexer;
    if (this.statementRules.has(token)) lexer.advance();
    const opening = token === 'local' && lexer.takes('function') ? 'local function' : token;
    return (this.statementRules.get(opening) ?? this.plainRule)(line);
  }

  private break(): Statement {
    if (this.scopes.current.loops === 0) throw this.lexer.mistake('no loop to break');
    return { kind: 'break' };
  }

  private callOrAssignment(): Statement {
    const { lexer, scopes } = this;
    const first = this.suffixed();
    if (first.kind === 'call') return first;
    const targets = [this.target(first)];
    while (lexer.takes(',')) {
      const next = this.suffixed();
      const limit = MAX_LEVELS - this.level;
      if (targets.length > limit) scopes.exceed(scopes.current, `${limit} variables in assignment`);
      targets.push(this.target(next));
    }
    lexer.expect('=');
    return { kind: 'assignment', targets, values: this.list(), line: lexer.lastLine };
  }

  private target(node: Expression): Target {
    if (node.kind === 'local') node.variable.isAssigned = true;
    else if (node.kind !== 'index' && node.kind !== 'global') throw this.lexer.mistake('syntax error');
    return node;
  }

  /** Adds the names of a list to `declared`. */
  private names(declared: Variable[]): Variable[] {
    do this.scopes.declare(this.lexer.expectName(), declared);
    while (this.lexer.takes(','));
    return declared;
  }

  private locals(): Statement {
    const variables = this.names([]);
    const values = this.lexer.takes('=') ? this.list() : [];
    for (let i = 0; i < variables.length && i < values.length; i++)
      variables[i].startsFixed = values[i].kind === 'constant' || values[i].kind === 'closure';
    this.scopes.reveal(variables);
    return { kind: 'declaration', variables, values };
  }

  private localFunction(): Statement {
    const { lexer, scopes } = this;
    const variables: Variable[] = [];
    scopes.declare(lexer.expectName(), variables).startsFixed = true;
    scopes.reveal(variables);
    return { kind: 'declaration', variables, values: [this.closure(lexer.line, false)] };
  }

  private function(line: number): Statement {
    const { lexer } = this;
    let target = this.variable(lexer.expectName());
    while (lexer.token === '.') target = this.field(target);
    const hasSelf = lexer.token === ':';
    if (hasSelf) target = this.field(target);
    return {
      kind: 'assignment',
      targets: [this.target(target)],
      values: [this.closure(line, hasSelf)],
      line,
    };
  }

  private return(): Statement {
    const { token } = this.lexer;
    const values = BLOCK_ENDS.has(token) || token === ';' ? [] : this.list();
    if (values.length > 1) this.hold(values[values.length - 1]);
    return { kind: 'return', values };
  }

  private branches(line: number): Statement {
    const { lexer } = this;
    const clauses: Clause[] = [];
    do {
      const condition = this.expression();
      lexer.expect('then');
      clauses.push({ condition, body: this.block() });
    } while (lexer.takes('elseif'));
    if (lexer.takes('else')) clauses.push({ condition: undefined, body: this.block() });
    lexer.expectClosing('end', 'if', line);
    return { kind: 'if', clauses };
  }

  private do(line: number): Statement {
    const body = this.block();
    this.lexer.expectClosing('end', 'do', line);
    return { kind: 'do', body };
  }

  private while(line: number): Statement {
    const condition = this.expression();
    this.lexer.expect('do');
    return { kind: 'while', condition, body: this.loopBody('while', line) };
  }

  /** The condition sees the body's locals. */
  private repeat(line: number): Statement {
    const { scopes } = this;
    const { current } = scopes;
    const count = current.visible.length;
    current.loops++;
    const body = this.statements();
    current.loops--;
    this.lexer.expectClosing('until', 'repeat', line);
    const condition = this.expression();
    scopes.leaveBlock(count);
    return { kind: 'repeat', condition, body };
  }

  private for(openedAt: number): ForLoop {
    const { lexer, scopes } = this;
    const name = lexer.expectName();
    const isNumeric = lexer.token === '=';
    if (!isNumeric && lexer.token !== ',' && lexer.token !== 'in')
      throw lexer.mistake("'=' or 'in' expected");
    const declared: Variable[] = [];
    for (const each of [...LOOP_STATE, name]) scopes.declare(each, declared);
    if (lexer.takes(',')) this.names(declared);
    lexer.expect(isNumeric ? '=' : 'in');
    const valuesAt = lexer.line;
    const values = isNumeric ? this.bounds() : this.list();
    scopes.current.pending = 0;
    lexer.expect('do');
    return {
      kind: isNumeric ? 'numeric-for' : 'generic-for',
      variables: declared.slice(LOOP_STATE.length),
      values,
      line: isNumeric ? lexer.lastLine : valuesAt,
      body: this.loopBody('for', openedAt, declared),
    };
  }

  private bounds(): Expression[] {
    const values = [this.expression()];
    this.lexer.expect(',');
    values.push(this.expression());
    if (this.lexer.takes(',')) values.push(this.expression());
    return values;
  }
}
