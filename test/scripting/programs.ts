// Random Lua programs. Each statement runs protected, and whatever it does or raises goes into one trace.

import { Generator } from '../differential/generator';

/** Defines `show(...)`, which spells values out without their addresses. It takes one line. */
export const SHOW = `local function spell(v, depth)
  if type(v) == 'string' then return '<' .. v .. '>' end
  if type(v) == 'number' then return v ~= v and 'nan' or v == 0 and '0' or string.format('%.14g', v) end
  if type(v) == 'boolean' then return tostring(v) end
  if type(v) ~= 'table' or depth > 3 then return type(v) end
  local parts = {}
  for k, item in next, v do parts[#parts + 1] = spell(k, depth + 1) .. '=' .. spell(item, depth + 1) end
  return '{' .. table.concat(parts, ',') .. '}#' .. #v
end
local function show(...)
  local parts = {}
  for i = 1, select('#', ...) do parts[i] = spell(select(i, ...), 0) end
  return table.concat(parts, ' ')
end `.replaceAll('\n', ' ');

const EVENTS = [
  'add',
  'sub',
  'mul',
  'div',
  'mod',
  'pow',
  'unm',
  'concat',
  'eq',
  'lt',
  'le',
  'call',
  'index',
  'newindex',
];
const METATABLE = `local meta = {}
${EVENTS.map((event) => `meta.__${event} = function(x, y) note('${event}', type(x), type(y)) return 2 end`).join(' ')}
local o, p = setmetatable({}, meta), setmetatable({1}, meta)`;

const PATTERN_PARTS = [
  'a',
  'b',
  '.',
  '%a',
  '%d',
  '%s',
  '%W',
  '[a-c]',
  '[^b ]',
  '[%d.]',
  '%.',
  '%b()',
  '%f[%w]',
  '()',
  '%1',
  ' ',
];

export class Programs extends Generator {
  #locals = [];
  #names = 0;
  #hasMetatables = false;

  program() {
    this.#hasMetatables = this.chance(0.4);
    const statements = this.some(12, 12, () => {
      this.#locals = [];
      return `note(pcall(function(...)\n${this.block(2)} end, ${this.pick('m, s', 'nil, t', 'u')}))`;
    });
    return `${SHOW} local trace = {} local function note(...) trace[#trace + 1] = show(...) end
      local m, n, s, t, u = 3, -1.5, 'ab 12', {1, 2, 3, x = 4}, {}
      local function echo(...) return ... end
      ${this.#hasMetatables ? METATABLE : ''}
      ${statements.join('\n')}
      note(m, n, s, t, u) return trace`;
  }

  block(depth) {
    const { length } = this.#locals;
    const text = this.some(1, 3, () => this.statement(depth)).join(';\n');
    this.#locals.length = length;
    return text;
  }

  #declare() {
    this.#locals.push(`v${this.#names++ % 5}`);
    return this.#locals.at(-1);
  }

  #scoped(make) {
    const { length } = this.#locals;
    const text = make();
    this.#locals.length = length;
    return text;
  }

  statement(depth) {
    const simple = [
      () => `note(${this.list(2)})`,
      () => `note(${this.call(2)})`,
      () => `${this.pick('m', 'n')} = math.fmod(${this.number(2)}, 1000)`,
      () => `s = string.sub(${this.text(2)}, 1, 12)`,
      () => `${this.pick('t', 'u')}[${this.key()}] = ${this.scalar(1)}`,
      () => `t[${this.key()}], u[${this.key()}], m = ${this.scalar(1)}, ${this.scalar(1)}, ${this.int(0, 5)}`,
      () =>
        `table.insert(${this.pick('t', 'u')}, ${this.chance(0.3) ? `${this.int(1, 4)}, ` : ''}${this.scalar(1)})`,
      () => `note(table.remove(${this.pick('t', 'u')}${this.chance(0.5) ? `, ${this.int(0, 4)}` : ''}))`,
      () => (this.#locals.length > 0 ? `${this.pick(...this.#locals)} = ${this.any(2)}` : 'note()'),
      () => ((values) => `local ${this.#declare()}, ${this.#declare()} = ${values}`)(this.list(1)),
      () => `do (${this.any(0)}).x = 1 end`,
    ];
    const inner = () => this.block(depth - 1);
    const compound = [
      () => `if ${this.test(2)} then ${inner()} elseif ${this.any(1)} then ${inner()} else ${inner()} end`,
      () =>
        this.#scoped(
          () =>
            `for ${this.#declare()} = ${this.pick('1, 3', '3, 1, -1', '0.1, 0.5, 0.2', '"1", 2', '2, 1')} do ${inner()} end`,
        ),
      () =>
        ((table) =>
          this.#scoped(
            () =>
              `for ${this.#declare()}, ${this.#declare()} in ${this.pick('pairs', 'ipairs')}(${table}) do ${inner()} end`,
          ))(this.table(1)),
      () => `do local i = 0 while i < 3 do i = i + 1; ${inner()}; if ${this.test(1)} then break end end end`,
      () => `do local i = 0 repeat local done = i > 0; i = i + 1; ${inner()} until done end`,
      () =>
        `do local function f(a) return a, ${this.pick('m', 'a .. s', '-a', 'math.abs(a)', 't[a]')} end local function g(a) ${this.pick('return f(a)', 'm = #{f(a)}', 'return (f(a))')} end note(g(${this.any(1)})) end`,
      () => `note((function(...) ${inner()}; return ${this.list(1)} end)(${this.list(1)}))`,
      () =>
        `do local co = coroutine.wrap(function(...) ${inner()}; note(coroutine.yield(${this.list(1)})) end) note(co(1, 2)) co(${this.list(1)}) end`,
    ];
    return this.pick(...simple, ...(depth > 0 ? compound : []))();
  }

  list(depth) {
    return this.some(1, 3, () => this.any(depth)).join(', ');
  }

  key() {
    return this.pick(
      this.int(1, 9),
      this.int(-2, 40),
      '"x"',
      `"k${this.int(0, 30)}"`,
      '1.5',
      'true',
      '#t + 1',
      '#u + 1',
      '#u',
    );
  }

  scalar(depth) {
    return this.pick(
      () => this.number(depth),
      () => this.text(depth),
      () => this.test(depth),
      () => 'nil',
    )();
  }

  any(depth) {
    const variables = [
      'm',
      's',
      't.x',
      't[2]',
      'u.none',
      ...this.#locals,
      ...(this.#hasMetatables ? ['o', 'p', 'o.y', 'o()'] : []),
    ];
    const leaves = [() => this.pick(...variables), () => this.pick(...variables), () => this.scalar(depth)];
    if (depth <= 0) return this.pick(...leaves)();
    return this.pick(
      ...leaves,
      () => this.table(depth),
      () => this.pick('...', '(...)', `echo(${this.list(depth - 1)})`, `(echo(${this.list(depth - 1)}))`),
      () => `(${this.any(depth - 1)} ${this.pick('and', 'or')} ${this.any(depth - 1)})`,
    )();
  }

  /** Usually what is asked for, and now and then anything. */
  #mostly(make, depth) {
    return this.chance(0.08) ? this.any(0) : make.call(this, depth - 1);
  }

  number(depth) {
    if (depth <= 0)
      return this.pick('m', 'n', '#t', '#s', '0.5', '1e3', '0xff', '"10"', this.int(1, 9), this.int(1, 300));
    const operand = () => this.#mostly(this.number, depth);
    return this.pick(
      () => `(${operand()} ${this.pick('+', '-', '*')} ${operand()} ${this.pick('+', '*')} ${operand()})`,
      () => `(${operand()} ${this.pick('/', '%')} ${this.pick(3, 7, -2, 0.25)})`,
      () => `(- ${operand()} ^ 2)`,
      () => `math.${this.pick('floor', 'ceil', 'abs')}(${operand()})`,
      () => `math.${this.pick('min', 'max')}(${operand()}, ${operand()})`,
      () =>
        `bit.${this.pick('band', 'bor', 'bxor', 'lshift', 'rshift', 'arshift', 'rol', 'ror')}(${operand()}, ${operand()})`,
      operand,
    )();
  }

  text(depth) {
    if (depth <= 0)
      return this.pick('s', '""', '"abc"', "'a(b) 1.5 c'", '"b\\0a\\200"', '[[a "b"]]', '"0x10"', '" 7 "');
    const operand = () => this.#mostly(this.text, depth);
    return this.pick(
      () => `(${operand()} .. ${this.number(depth - 1)} .. ${operand()})`,
      () =>
        `(${operand()}):${this.pick('upper()', 'lower()', 'reverse()', 'rep(2)', `sub(${this.int(-5, 5)}, ${this.int(-5, 5)})`)}`,
      () => `string.format("${this.#directive()}", math.fmod(${this.number(depth - 1)}, 1e9))`,
      operand,
    )();
  }

  #directive() {
    const flags = this.some(0, 2, () => this.pick('-', '+', ' ', '#', '0')).join('');
    return `%${flags}${this.pick('', 3, 12)}${this.pick('', '.0', '.2', '.17')}${this.pick(...'deEfgGs')}`;
  }

  test(depth) {
    const kind = this.pick(this.number, this.text);
    return this.pick(
      () => `(${this.#mostly(kind, depth)} ${this.pick('<', '<=', '>', '>=')} ${this.#mostly(kind, depth)})`,
      () => `(${this.any(0)} ${this.pick('==', '~=')} ${this.any(0)})`,
      () => `(not ${this.pick('m', 'u.none', ...this.#locals)})`,
    )();
  }

  table(depth) {
    const field = () =>
      this.pick('', '', `k${this.int(0, 20)} = `, `[${this.int(10, 14)}] = `) + this.any(depth - 1);
    return `{${this.some(0, 6, field).join(', ')}}`;
  }

  pattern() {
    const item = () => this.pick(...PATTERN_PARTS) + this.pick('', '', '*', '+', '-', '?');
    const items = this.some(1, 3, () => (this.chance(0.3) ? `(${item()})` : item()));
    return `"${this.pick('', '', '^')}${items.join('')}${this.pick('', '', '', '$', '(', '[', '%')}"`;
  }

  call(depth) {
    const text = () => this.text(depth - 1);
    return this.pick(
      () => `string.${this.pick('find', 'match')}(${text()}, ${this.pattern()}, ${this.int(-3, 4)})`,
      () =>
        `string.gsub(${text()}, ${this.pattern()}, ${this.pick('"<%0>"', '"%1%%"', '"%2"', 'echo', '{a = 1, b = false}')})`,
      () => `string.gmatch(${text()}, ${this.pattern()})()`,
      () => `cjson.encode(${this.table(depth)})`,
      () =>
        `cjson.decode(cjson.encode({${this.scalar(1)}, {k = ${this.scalar(1)}}}):gsub(${this.pattern()}, "", 1) .. "")`,
      () => `cmsgpack.pack(${this.list(depth)})`,
      () => `cmsgpack.unpack(cmsgpack.pack(${this.list(depth)}))`,
      () => `unpack(${this.pick('t', 'u', this.table(1))})`,
      () => `table.concat(${this.table(1)}, ${text()})`,
      () => `tonumber(${text()}${this.pick('', '', ', 16', ', 2')})`,
      () => `select(${this.pick('"#"', 2, -1)}, ${this.list(1)})`,
      () =>
        `(function(list) table.sort(list, function(a, b) return a % 4 < b % 4 end) return list end){${this.some(0, 20, () => this.int(0, 99))}}`,
    )();
  }
}
