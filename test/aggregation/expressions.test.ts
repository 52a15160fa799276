import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyError } from '../../src/base/errors';
import { bindExpression } from '../../src/features/search/expressions/evaluator';
import { parseExpression } from '../../src/features/search/expressions/parser';
import { error } from '../support/cases';
import { start } from './support';

/** Gives what each expression makes of one document. */
async function evaluate(sources) {
  const { wire } = await start();
  await wire.run('FT.CREATE i SCHEMA n NUMERIC s TEXT place GEO');
  await wire.run('HSET d n 2.5 s "Caf\\xc3\\xa9 au lait" place 13.4,52.5');
  const replies = await wire.pipeline(
    sources.map((source) => ['FT.AGGREGATE', 'i', '*', 'LOAD', 4, 'n', 's', 'place', 'no', 'APPLY', source]),
  );
  return replies.map((reply) => (reply.error ? reply : reply[1].at(-1)));
}

const TABLES = {
  arithmetic: {
    '1 + 2 * 3 - @n': '4.5',
    '2^3^2 / (1 - 5)': '-128',
    '-7 % 4': '-3',
    "'4' * @n": '10',
    '2 / 3': '0.666666666667',
    '2^62': '4611686018427387904',
    '2^63': '9.22337203685e+18',
    '123456789012.5': '123456789012',
    '1e-5': '1e-05',
    '-inf * 2': '-inf',
    'floor(@n) + ceil(@n) + abs(-1) + sqrt(16) + log2(8) + log(exp(2))': '15',
    'sqrt(@s)': 'nan',
    '@s + 1': error('Could not convert value to a number'),
  },
  conditions: {
    "@n > 2 && @s != 'x'": '1',
    '0 || !@n == 2': '1',
    "@n == '2.50'": '1',
    "'10' < '9'": '1',
    'NULL < -inf': '1',
    '@s == 1': '0',
    '@s < 1': error('Error converting string'),
    'exists(@no) && @no > 1': '0',
    "case(exists(@no), @no, 'none')": 'none',
    '@no': error('consider using EXISTS if applicable for no'),
  },
  strings: {
    'upper(@s)': 'CAF\xc3\xa9 AU LAIT',
    'lower(@n)': null,
    'strlen(@s)': '13',
    'substr(@s, -4, 2)': 'la',
    'substr(@s, 6, -5)': 'au',
    "contains('aaaa', 'aa') + startswith(@s, 'Ca')": '4',
    "format('%s%% of %s', @n, NULL)": '2.5% of (null)',
    "split('a; b;;-c-', ';', ' -')": ['a', 'b', 'c'],
    "to_number('1e3') + strlen(to_str(@n))": '1003',
    '"say \\"hi\\""': 'say "hi"',
    'matched_terms()': null,
    'strlen(1)': error("Invalid type (1) for argument 0 in function 'strlen'"),
    "format('%')": error('Bad format string!'),
  },
  'times and places': {
    'timefmt(4107542399)': '2100-02-28T23:59:59Z',
    'month(4110000000)': '4107542400',
    'day(90061) + hour(3661) + minute(61)': '90060',
    "format('%s %s %s %s %s', year(1e9), monthofyear(1e9), dayofmonth(1e9), dayofweek(1e9), dayofyear(1e9))":
      '2001 8 9 0 251',
    "parsetime('9 Sep 01, 1:46:40 AM', '%e %b %y, %r')": '1000000000',
    "parsetime('2001-252', '%Y-%j') == parsetime('2001 36 Sun', '%Y %U %a')": '1',
    "parsetime('2001-13-01', '%F')": null,
    'timefmt(1e300)': null,
    "geodistance(@place, 13.4, 53.5) == geodistance(0, 0, '0,1')": '1',
    "geodistance(@s, '0,0')": error('Invalid geo string'),
  },
  faults: {
    '@n-1': error("Syntax error at offset 2 near '-1'"),
    '1 < 2 < 3': error('Syntax error at offset 6'),
    "'open": error('Syntax error at offset 0'),
    null: error("Unknown symbol 'null'"),
    'constructor(1)': error("Unknown function name 'constructor'"),
    'Split()': error("Function 'Split' expects between 1 and 3 arguments, but got 0"),
    '@other': error('Property `other` not loaded nor in pipeline'),
  },
};

test.each(Object.entries(TABLES))('%s', async (_, table) => {
  const sources = Object.keys(table);
  const results = await evaluate(sources);
  expect(Object.fromEntries(sources.map((source, at) => [source, results[at]]))).toEqual(table);
});

test('size and depth have limits, and a long chain is within them', async () => {
  const repeating = (inner) => `format('${'%s'.repeat(40)}'${`,${inner}`.repeat(40)})`;
  expect(
    await evaluate([
      Array(1000).fill('@n').join(' + '),
      `${'abs('.repeat(1000)}@n${')'.repeat(1000)}`,
      Array(1100).fill('@n').join(' + '),
      '('.repeat(100_000),
      '!'.repeat(100_000),
      ' '.repeat(300_000),
      repeating(repeating("timefmt(0, '%1000Y')")),
    ]),
  ).toEqual([
    '2500',
    '2.5',
    ...Array(3).fill(error('nested more than')),
    error('longer than'),
    expect.any(String),
  ]);
});

test.runIf(process.platform === 'linux')(
  "timefmt agrees with GNU's date, and parsetime undoes it",
  async () => {
    const format = `${[...'aAbBcCdDeFGgHIjklmMpPrRsSTuUVwWxXyY'].map((letter) => `%${letter}`).join('|')} %-d %_m %^a %5H`;
    const times = fc
      .sample(fc.integer({ min: 0, max: 47_000 }), { seed: 1, numRuns: 60 })
      .map((days) => days * 86_461);
    times.push(1_609_459_200, 1_735_516_800);
    const input = times.map((time) => `@${time}`).join('\n');
    const env = { ...process.env, LC_ALL: 'C' };
    const expected = execFileSync('date', ['-u', '-f', '-', `+${format}`], { input, env, encoding: 'utf8' });
    expect(await evaluate(times.map((time) => `timefmt(${time}, '${format}')`))).toEqual(
      expected.trimEnd().split('\n'),
    );
    expect(await evaluate(times.map((time) => `parsetime(timefmt(${time}, '%c'), '%c')`))).toEqual(
      times.map(String),
    );
  },
);

test('any text gives a value or an error reply', () => {
  const functions =
    'abs upper substr format split contains timefmt parsetime month geodistance case exists to_str';
  const atom = fc.constantFrom(
    ..."@a @no 0 -1 1e308 inf NULL '' '%s%' '1,2' '%99c%' \"\\\" \xff $ ' ( , )".split(' '),
  );
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof({ maxDepth: 4 }, atom, tie('call'), tie('operation')),
    call: fc
      .tuple(
        fc.constantFrom(...functions.split(' ')),
        fc.array(tie('expression'), { minLength: 1, maxLength: 3 }),
      )
      .map(([name, args]) => `${name}(${args})`),
    operation: fc
      .tuple(tie('expression'), fc.constantFrom(...'+ / % ^ < == && || !'.split(' ')), tie('expression'))
      .map((parts) => parts.join(' ')),
  }));
  const scope = { property: (name) => () => (name === 'a' ? ['x', 1] : undefined), spend() {} };
  fc.assert(
    fc.property(expression, (source) => {
      try {
        return bindExpression(parseExpression(source), scope)({}) !== undefined;
      } catch (thrown) {
        return thrown instanceof ReplyError;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
