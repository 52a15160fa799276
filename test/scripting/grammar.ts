// Random programs that use every rule of Lua 5.1's grammar, laid out at random. Their calls and metamethods change
// the locals around them, so the order of evaluation shows in the trace, and an error shows its line and its names.

import { Generator } from '../differential/generator';
import { SHOW } from './programs';

const BLANKS = [
  '\n',
  '\r\n',
  '\n\r',
  '\r',
  '\t',
  ' --\n',
  ' -- [[ x\n',
  ' --[=x\n',
  ' --[[\n]]',
  ' --[==[ ]] ]==]',
];
const NUMERALS = ['1', '2', '3', '1', '2', '007', '.5', '3.', '2e0', '25E-1', '1e+1', '0x2', '0XA', '0x1p1'];
const STRINGS = ['"x"', "'y'", '"2"', '[[x]]', '[=[\ny]]]=]', '"\\120\\\n"', "'\\'\"\\q\\0491'", '""'];
const ARITHMETIC = ['+', '-', '*', '+', '-', '*', '/', '%'];
const COMPARISONS = ['<', '<=', '>', '>=', '==', '~='];
const EVENTS = ['add', 'sub', 'mul', 'unm', 'concat', 'eq', 'lt', 'le', 'call', 'index', 'newindex'];

const LOCALS = `local a, b, k, s, t, u = 1, 2, 1, 'x', {10, 20, x = 30}, {40, y = 50}
local function f(...) a, b, k, s, t, u, up = b, 7, k == 1 and 2 or 1, s == 'x' and 'y' or 'x', u, t, up + 1 return 2, ... end
local function g(...) note('g', ...) return t end
local m = {n = {}, get = function(self, ...) f() return ... end}`;
const METATABLE = `local meta = {}
${EVENTS.map((event) => `meta.__${event} = function(x, y) note('${event}', type(x), type(y)) return (f()) end`).join(' ')}
local o, p = setmetatable({}, meta), setmetatable({}, meta)`;

export class Grammar extends Generator {
  #hasMetatables = false;

  program() {
    this.#hasMetatables = this.chance(0.4);
    const cases = this.some(8, 8, () => `note(pcall(function(...) ${this.case()} end, 5, 6))`);
    return `${SHOW} local trace, up = {}, 0 local function note(...) trace[#trace + 1] = show(...) end
      ${cases.join('\n')} return trace`;
  }

  case() {
    const body = this.laidOut(this.block(2, false));
    return `${LOCALS} ${this.#hasMetatables ? METATABLE : ''} do ${body} end note(a, b, k, s, t, u, m.n)`;
  }

  /** A space stands wherever any blank may. */
  laidOut(text) {
    return text.replaceAll(' ', () => (this.chance(0.15) ? this.pick(...BLANKS) : ' '));
  }

  block(depth, isInLoop) {
    const statements = this.some(1, 3, () => this.statement(depth, isInLoop));
    if (isInLoop && this.chance(0.3)) statements.push('break');
    else if (this.chance(0.08)) statements.push(`return ${this.chance(0.7) ? this.list(1) : ''}`);
    const needsEnd = (i) => statements[i + 1]?.startsWith('(') || this.chance(0.3);
    return statements.map((text, i) => (needsEnd(i) ? `${text} ;` : text)).join(' ');
  }

  statement(depth, isInLoop) {
    const inner = (loops = isInLoop) => (this.chance(0.05) ? '' : this.block(depth - 1, loops));
    const parameters = () => this.pick('...', 'x , ...', 'a , b , ...');
    const simple = [
      () => `note( ${this.list(3)} )`,
      () => `note( ${this.any(3)} )`,
      () => `${this.target()} = ${this.number(2)}`,
      () =>
        `${this.some(1, 4, () => this.target()).join(' , ')} = ${this.some(1, 4, () => this.number(1)).join(' , ')}`,
      () =>
        `t[ k ] , ${this.pick('k', 't', 'u[ f() ] , k')} , t[ k ] = ${this.pick('f( 1 , 1 )', 'a , f() , b , k')}`,
      () =>
        `local ${this.pick('x', 'a', 'a , x', 'x , b , y')}${this.chance(0.9) ? ` = ${this.number(1)} , f( 3 )` : ''}`,
      () => this.call(2),
      () => `( ${this.table(1)} ) . z = ${this.number(1)}`,
    ];
    const compound = [
      () => `do ${inner()} end`,
      () =>
        `if ${this.test(2)} then ${inner()} ${this.some(0, 2, () => `elseif ${this.any(1)} then ${inner()}`).join(' ')} ${this.chance(0.5) ? `else ${inner()}` : ''} end`,
      () => `do local n = 0 while n < 2 and ( ${this.any(1)} ) do n = n + 1 ; ${inner(true)} end end`,
      () =>
        `do local n = 0 repeat local done = n > 0 n = n + 1 ; ${inner(true)} until done or ${this.test(1)} end`,
      () =>
        `for ${this.pick('i', 'a')} = ${this.pick('1 , 2', 'k % 3 , f()', '2 , k % 3 , - 1', 'k % 3 , 3 , f()', '1 , s', '"1" , 2 , t')} do ${inner(true)} end`,
      () =>
        `for ${this.pick('i', 'i , a', 'i , b , x')} in ${this.pick('ipairs { a , f() }', 'pairs { k , x = b }', 'next , { a , f() } , nil')} do ${inner(true)} end`,
      () => `local function h( ${parameters()} ) ${inner(false)} end note( h( ${this.list(1)} ) )`,
      () => `function m . n . h( ${parameters()} ) ${inner(false)} end note( m . n . h( 4 , 5 ) )`,
      () => `function m . n : h( ... ) note( self == m . n ) ; ${inner(false)} end note( m . n : h( 4 ) )`,
      () => 'local h function h( x , ... ) return arg end note( h( 1 , f( nil ) ) )',
      () =>
        'local all = {} for i = 1 , 2 do local x = i all[ i ] = function( ) x = x + i return x end end note( all[ 1 ]() , all[ 2 ]() , all[ 1 ]() )',
    ];
    return this.pick(...simple, ...(depth > 0 ? compound : []))();
  }

  target() {
    if (this.chance(0.03)) return this.pick('missing', 'a . x', 't[ nil ]', 'm . none . x');
    return this.pick(
      'a',
      'b',
      'up',
      't . x',
      `${this.pick('t', 'u', 'g()', ...this.#objects)}[ ${this.key()} ]`,
    );
  }

  get #objects() {
    return this.#hasMetatables ? ['o', 'p'] : [];
  }

  list(depth) {
    return this.some(1, 3, () => this.any(depth)).join(' , ');
  }

  key() {
    return this.pick('k', 'k', '( k )', 's', 'f()', 'f()', 'k + f()', '1', '2', '"x"');
  }

  /** Forms of a local that Lua may or may not read from its register. */
  local(name) {
    const forms = [
      'X',
      '( X )',
      '( 1 and X )',
      '( nil or X )',
      '( not 1 or X )',
      '( X or X )',
      '( b and X )',
    ];
    return this.pick('X', 'X', ...forms, '( b and nil or X )', '( ( b or - 1 ) and X )').replaceAll(
      'X',
      name,
    );
  }

  any(depth) {
    return this.pick(this.number, this.number, this.text, this.test, this.table, this.call, () =>
      this.pick('...', '( ... )', 'nil', 'function( ) end'),
    ).call(this, depth);
  }

  number(depth) {
    if (this.chance(0.01))
      return this.pick('missing', 't . none', 's', 'nil', 'a . x', 'm . none . x', 'a()', 's : no()');
    const leaves = [
      () => this.local('a'),
      () => this.local('b'),
      () => 'f()',
      () => this.pick('up', ...NUMERALS, ...this.#objects),
    ];
    if (depth <= 0) return this.pick(...leaves)();
    const operand = () => this.number(depth - 1);
    return this.pick(
      ...leaves,
      () => `${operand()} ${this.pick(...ARITHMETIC)} ${operand()}`,
      () => `${operand()} ${this.pick(...ARITHMETIC)} ${operand()}`,
      () => `( ${operand()} ${this.pick(...ARITHMETIC)} ${operand()} )`,
      () => `- ${this.pick('2', 'f()')} ^ ${this.pick('f()', '- # s', '# s ^ 2')}`,
      () => `- ${operand()}`,
      () => `# ${this.pick('s', 't', '{ f( 1 ) }')}`,
      () => `( ${this.pick('t', '( t )', '( 1 and t )', 'g()', ...this.#objects)} [ ${this.key()} ] or 9 )`,
      () => `( ${this.test(depth - 1)} and ${operand()} or - ${operand()} )`,
      () => `m : get( ${operand()} )`,
    )();
  }

  text(depth) {
    const part = () =>
      this.pick(this.local('s'), this.pick(...STRINGS), 'k', 'f()', 'm : get( s )', ...this.#objects);
    return this.some(1, depth + 1, part).join(' .. ');
  }

  test(depth) {
    const kind = this.pick(this.number, this.number, this.text);
    const comparison = () =>
      `${kind.call(this, depth - 1)} ${this.pick(...COMPARISONS)} ${kind.call(this, depth - 1)}`;
    if (depth <= 0) return this.pick('true', 'false', 'not k', 'a < f()', 'k == f()');
    return this.pick(
      comparison,
      comparison,
      () => `t ${this.pick('==', '~=')} g( f() )`,
      () => `not ( ${this.test(depth - 1)} )`,
      () => `${this.test(depth - 1)} ${this.pick('and', 'or')} ${this.test(depth - 1)}`,
    )();
  }

  table(depth) {
    const field = () => {
      const key = this.pick('', '', '', 'x = ', `[ ${this.key()} ] = `, `[ ${this.pick(3, 50, 51, 52)} ] = `);
      return key + (depth > 1 ? this.any(depth - 2) : this.number(0));
    };
    const fields = this.some(0, 5, field);
    if (this.chance(0.1)) fields.splice(this.int(0, 2), 0, Array(this.int(48, 51)).fill('k').join(','));
    const separated = fields.map((text, i) =>
      i < fields.length - 1 || this.chance(0.3) ? `${text} ${this.pick(',', ';')}` : text,
    );
    return `{ ${separated.join(' ')} }`;
  }

  call(depth) {
    const args = this.pick(
      () => '( )',
      () => `( ${this.list(depth - 1)} )`,
      () => ` ${this.pick(...STRINGS)}`,
      () => ` ${this.table(depth - 1)}`,
    );
    return (
      this.pick('f', 'g', 'm : get', 'm . get', 'm [ "get" ]', ...this.#objects) +
      (depth > 0 ? args() : '( a )')
    );
  }
}
