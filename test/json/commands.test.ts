import { expect, test } from 'vitest';
import { range } from '../persistence/support';
import { error, play } from '../support/cases';
import { startMayfly, startMayflyProcess } from '../support/servers';

const POND = `JSON.SET k $ '{"s":"reed","i":3,"f":0.5,"b":false,"n":null,"a":[1,"x",[2]],"o":{"i":4,"e":{}}}'`;
const NO_KEY = error("a key that doesn't exist");

/** No packaged Redis has these commands, so they run on Mayfly alone. Each list starts with the document above. */
const CASES = {
  'getting values': [
    ['JSON.GET k $..i', '[3,4]'],
    ['JSON.GET k ..i', '3'],
    ['JSON.GET k o.none', { error: "ERR Path '$.o.none' does not exist" }],
    ['JSON.GET k .i f .i', '{".i":3,"f":0.5}'],
    ['JSON.GET k .i $.none $[', '{".i":[3],"$.none":[]}'],
    ['JSON.GET k INDENT > NEWLINE / SPACE _ $.o', '[/>{/>>"i":_4,/>>"e":_{}/>}/]'],
    ['JSON.GET k $.', error('Error occurred on position 2, "$. <<<<----"')],
    ['JSON.GET k FORMAT EXPAND $', error('not supported on RESP2')],
    ['JSON.GET none $[', null],
    ['SET plain 1'],
    ['JSON.MGET k plain none $.i', ['[3]', null, null]],
    [
      `JSON.RESP k '$["a","b","f","o"]'`,
      [['[', 1, 'x', ['[', 2]], 'false', '0.5', ['{', 'i', 4, 'e', ['{']]],
    ],
  ],
  'setting values': [
    ['JSON.SET k $.i 5 NX', null],
    ['JSON.SET k $.new 5 XX', null],
    ['JSON.SET k $.no.parent 5', null],
    ['JSON.SET k $..new 5', { error: 'Err wrong static path' }],
    ['JSON.SET k $.a[3] 5', { error: 'ERR array index out of range' }],
    ['JSON.SET none $.a 5', { error: 'ERR new objects must be created at the root' }],
    ['JSON.SET k $ 5 NX XX', error('syntax')],
    ['PEXPIREAT k 4102444800000'],
    [`JSON.SET k . '{"2":1.0,"1":{"1":0}}'`, 'OK'],
    ['JSON.SET k __proto__ 18446744073709551615', 'OK'],
    ['JSON.SET k $..1 true', 'OK'],
    ['JSON.GET k', '{"2":1.0,"1":true,"__proto__":18446744073709551615}'],
    ['PEXPIRETIME k', 4102444800000],
    ['JSON.MSET k $.2 0 j $ {', error('EOF')],
    ['JSON.MSET k $.2 7 j $ []', 'OK'],
    ['JSON.MGET k j $[?(@==7)]', ['[7]', '[]']],
  ],
  'narrow floats': [
    [`JSON.SET k $ '{"v":[1,3.14159265358979],"[0]":[1,"x"],"n":2}' FPHA fp16`, 'OK'],
    ['JSON.GET k', '{"v":[1.0,3.14],"[0]":[1,"x"],"n":2}'],
    ['JSON.SET k $.v [3.14159265358979,16777217] FPHA FP32', 'OK'],
    ['JSON.SET k $.v [70000] FPHA FP16', { error: 'value out of range for F16' }],
    ['JSON.SET k $.v [1] FPHA FP8', error('invalid FPHA type')],
    ['JSON.GET k v', '[3.1415927,16777216.0]'],
  ],
  merging: [
    [`JSON.MERGE k $.o '{"i":null,"e":{"x":{"y":null}},"z":[null]}'`, 'OK'],
    ['JSON.GET k o', '{"e":{"x":{}},"z":[null]}'],
    ['JSON.MERGE k $.no.parent 1', null],
    [`JSON.MERGE j $ '{"kept":null}'`, 'OK'],
    ['JSON.GET j', '{"kept":null}'],
  ],
  removing: [
    [`JSON.DEL k '$["s","f","n"]'`, 3],
    ['JSON.OBJKEYS k', ['a', 'i', 'o', 'b']],
    ['JSON.CLEAR k $..*', 3],
    ['JSON.GET k', '{"a":[],"i":0,"o":{},"b":false}'],
    ['JSON.FORGET k none', 0],
    ['JSON.DEL k $.*', 4],
    ['EXISTS k', 0],
    ['JSON.DEL k', 0],
    ['JSON.CLEAR k', NO_KEY],
  ],
  numbers: [
    [`JSON.NUMINCRBY k '$["i","f","s","i"]' 1`, '[4,1.5,null,5]'],
    ['JSON.NUMMULTBY k f 2', '3.0'],
    ['JSON.NUMPOWBY k i 27', '7450580596923828125'],
    ...[
      'NUMINCRBY k i 7450580596923828125',
      'NUMMULTBY k i -2',
      'NUMPOWBY k i 4294967295',
      'NUMPOWBY k i -1',
    ].map((line) => [`JSON.${line}`, error('ERR numeric overflow')]),
    ['JSON.GET k i', '7450580596923828125'],
    ['JSON.SET twice $ [1,2,3]', 'OK'],
    ['JSON.DEL twice $[0,0,-3]', 1],
    ['JSON.GET twice', '[2,3]'],
    ['JSON.NUMINCRBY k i 1', '7450580596923828126'],
    [`JSON.NUMMULTBY k '$["f","i"]' 1e300`, { error: 'result is not a number' }],
    ['JSON.GET k f', '3.0'],
    ['JSON.NUMINCRBY k i true', { error: 'bad input number' }],
    ['JSON.NUMINCRBY k s 1', error('does not contains a number')],
  ],
  'strings and booleans': [
    [`JSON.STRAPPEND k $.* '"\\u00e9\\n"'`, [7, null, null, null, null, null, null]],
    ['JSON.STRLEN k s', 7],
    ['JSON.STRLEN k i', error('expected string but found integer')],
    ['JSON.STRAPPEND k s 1', error('expected string but found 1')],
    ['JSON.TOGGLE k b', 'true'],
    [`JSON.TOGGLE k '$["b","n"]'`, [0, null]],
  ],
  arrays: [
    ['JSON.ARRAPPEND k $..* 2.0', [null, null, null, null, null, 4, null, null, null, 2, null, null, null]],
    ['JSON.ARRINSERT k $..[?(@[0])] 3 0', { error: 'ERR index out of bounds' }],
    ['JSON.ARRINSERT k a -1 2', 5],
    ['JSON.GET k a', '[1,"x",[2,2.0],2,2.0]'],
    ['JSON.ARRINDEX k a 2.0', 4],
    ['JSON.ARRINDEX k $.a [2,2.0] 0 -3', [-1]],
    ['JSON.ARRPOP k a', '2.0'],
    ['JSON.ARRTRIM k $.a 1 -2', [2]],
    ['JSON.ARRPOP k $..[?(@[0])] 0', ['"x"', '2']],
    [`JSON.ARRLEN k '$["a","o"]'`, [1, null]],
    ['JSON.ARRLEN k o', { error: "ERR Path 'o' does not exist or not an array" }],
    ['JSON.ARRLEN none', null],
    ['JSON.ARRLEN none $', NO_KEY],
  ],
  inspecting: [
    ['JSON.TYPE k $.*', ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object']],
    ['JSON.OBJLEN k', 7],
    [`JSON.OBJKEYS k '$["o","a"]'`, [['i', 'e'], null]],
    ['JSON.DEBUG MEMORY k $.s', [6]],
    ['JSON.DEBUG MEMORY none', 0],
    ['TYPE k', 'ReJSON-RL'],
    ['SCAN 0 TYPE ReJSON-RL', ['0', ['k']]],
    ['GET k', error('WRONGTYPE')],
    ['SET plain 1'],
    ['JSON.TYPE plain', { error: 'Existing key has wrong Redis type' }],
    ['JSON.TYPE', { error: "ERR wrong number of arguments for 'json.type' command" }],
    ['MODULE LIST', expect.arrayContaining([expect.arrayContaining(['ReJSON', 80008])])],
    ['COMMAND GETKEYS JSON.MSET a $ 1 b $ 2', ['a', 'b']],
    ['COMMAND GETKEYS JSON.MGET a b $', ['a', 'b']],
    ['COMMAND GETKEYS JSON.DEBUG MEMORY a', ['a']],
  ],
  'access control': [
    ['ACL SETUSER reader on nopass ~k +@json -@write'],
    ['AUTH reader any'],
    ['JSON.GET k i', '3'],
    ['JSON.MGET k other i', error('NOPERM')],
    ['JSON.DEL k', error('NOPERM')],
  ],
};

test.each(Object.entries(CASES))('%s', async (_, steps) =>
  play(await (await startMayfly()).connect(), [[POND], ...steps]),
);

test('RESP3 has its own replies', async () => {
  const wire = await (await startMayfly()).connect(3);
  await wire.run(POND);
  const types = ({ type, value }) => (Array.isArray(value) ? `${type}(${value.map(types).join('')})` : type);
  expect(await wire.run('JSON.TYPE k i')).toEqual(['integer']);
  expect(types(await wire.frame('JSON.NUMINCRBY', 'k', '["i","f","s"]', 1))).toBe('*(:,_)');
  expect(types(await wire.frame('JSON.GET', 'k', 'FORMAT', 'EXPAND', '$.o', 'b'))).toBe(
    '*(*(%($:$%()))*(#))',
  );
  expect(await wire.call('JSON.GET', 'k', 'FORMAT', 'EXPAND1', '$["s","i"]')).toEqual([['"reed"', 4]]);
  expect(await wire.run('JSON.ARRPOP k FORMAT EXPAND $.a')).toEqual([[2]]);
});

test('each write has its event, and one that does nothing has none', async () => {
  const server = await startMayfly({ 'notify-keyspace-events': 'Kdg' });
  const [wire, listener] = [await server.connect(), await server.connect()];
  await listener.run('SUBSCRIBE __keyspace@0__:k');
  const lines = [
    POND,
    ...[
      'JSON.MSET k i 1',
      'JSON.MERGE k o {}',
      'JSON.NUMINCRBY k i 1',
      'JSON.NUMMULTBY k i 1',
      'JSON.NUMPOWBY k i 1',
    ],
    ...['JSON.TOGGLE k b', `JSON.STRAPPEND k s '""'`, 'JSON.ARRAPPEND k a 1', 'JSON.ARRINSERT k a 0 1'],
    ...['JSON.ARRPOP k a', 'JSON.ARRTRIM k a 0 -1', 'JSON.CLEAR k a', 'JSON.DEL k a', 'JSON.DEL k'],
  ];
  for (const line of lines) {
    await play(wire, [[line], ['JSON.DEL k $.none'], ['JSON.SET k $.none 1 XX']]);
    expect((await listener.next())[2]).toBe(line.split(' ')[0].toLowerCase());
  }
  expect(await listener.run('PING')).toEqual(['pong', '']);
});

test('paths select and compute', async () => {
  const wire = await (await startMayfly()).connect();
  const fish = [
    { id: 1, kind: 'trout', cm: 31.5, tags: ['wild', 'brown'] },
    { id: 2, kind: 'Carp', cm: 60, tags: [], tame: false },
    { id: 3, kind: 'char', cm: 20, tags: ['wild'] },
  ];
  await wire.call('JSON.SET', 'k', '$', JSON.stringify({ fish, least: 30, 'a~b': 1, "it's": 2, like: '^c' }));
  const filters = {
    '(@.cm > $.least)': [1, 2],
    '@.cm == 60.0 || @.id < 3 && @.kind >= "d"': [1, 2],
    '@.tame': [2],
    '!@.tame': [1, 3],
    '@.tame != false': [1, 3],
    '@.tags[*] == "brown"': [1],
    '@.tags[?($.least)]': [1, 3],
    '@.kind =~ $.like': [3],
    '@.kind =~ "(?i)^c"': [2, 3],
    '@.tags == ["wild"]': [3],
    '@.id in [1, 3.0]': [1, 3],
    '@.id nin $.least': [1, 2, 3],
    '@.tags subsetof ["wild"]': [2, 3],
    '@.tags anyof ["brown"]': [1],
    '@.tags noneof ["wild"]': [2],
    '@.kind sizeof 4': [2, 3],
    '@.tags empty true': [2],
    '(@.id + 1) * 10 - @.cm % 7 == 26': [2],
    '@.cm / 0': [],
    'match(@.kind, "ch?ar")': [3],
    'search(@.kind, "ar") && count(@.*) == 5': [2],
    'ceiling(@.cm) == 32': [1],
  };
  const paths = {
    ...Object.fromEntries(Object.entries(filters).map(([test, ids]) => [`$.fish[?${test}].id`, `[${ids}]`])),
    '$.fish[2,-3].id': '[3,1]',
    '$.fish[::2].id': '[1,3]',
    '$.fish[-2:].id': '[2,3]',
    '$..tags[0]': '["wild","wild"]',
    '$.a~b': '[1]',
    "$['it\\'s']": '[2]',
    '$.fish[1]~': '["id","kind","cm","tags","tame"]',
    '$.fish.length() / 2': '[1.5]',
    '-$.least': '[-30]',
    '$.least * 9223372036854775807': '[2.7670116110564327e20]',
    'sum($..id)': '[6.0]',
    'stddev([1, 3])': '[1.0]',
    'concat($.like, "!")': '["^c!"]',
    '$.fish.last().keys().count()': '[4]',
    '$.fish[0].tags.append($..id)': '["wild","brown",[1,2,3]]',
    'index($..kind, -1)': '["char"]',
    'value($..id)': '[]',
    'abs(1, 2)': '[]',
    'nope($)': error('the name of a function'),
    '$.fish~.id': error('Error occurred'),
  };
  for (const [path, expected] of Object.entries(paths))
    expect(await wire.call('JSON.GET', 'k', path), path).toEqual(expected);
  expect(await wire.call('JSON.DEL', 'k', '$.least + 1')).toEqual(error('only supported by JSON.GET'));
});

test('a large document is laid out as a small one is', async () => {
  const wire = await (await startMayfly()).connect();
  const value = { rows: range(400, (i) => ({ i, none: [], text: '{"a":[,'.repeat(i === 7 ? 300 : 1) })) };
  await wire.call('JSON.SET', 'k', '$', JSON.stringify(value));
  const text = await wire.call('JSON.GET', 'k', 'INDENT', '  ', 'NEWLINE', '\n', 'SPACE', ' ');
  expect(text).toBe(JSON.stringify(value, null, 2));
});

test('what is past a limit is refused, and changes nothing', async () => {
  const wire = await (await startMayfly()).connect();
  const nest = `${'['.repeat(127)}0${']'.repeat(127)}`;
  await wire.call('JSON.SET', 'deep', '$', nest);
  const deepen = (times) => wire.call('JSON.SET', 'deep', `$${'[0]'.repeat(127 * times)}`, nest);
  expect([await deepen(1), await deepen(2), await deepen(3)]).toEqual(['OK', 'OK', 'OK']);
  expect(await deepen(4)).toEqual(error('recursion limit exceeded'));
  expect(await wire.call('RESTORE', 'copy', 0, await wire.call('DUMP', 'deep'))).toBe('OK');

  await wire.call('JSON.SET', 'k', '$', JSON.stringify([`${'a'.repeat(3000)}!`]));
  const refusals = [
    [`$[?${'('.repeat(200)}@${')'.repeat(200)}]`, 'nested more than 128 deep'],
    [`$[?@${' + 1'.repeat(600)}]`, 'more than 512 functions'],
    [`$${'.a'.repeat(600_000)}`, 'path is too long'],
    ['$[?@ =~ "((a{99}){99}){99}"]', 'pattern is too large'],
  ];
  for (const [path, message] of refusals)
    expect(await wire.call('JSON.DEL', 'k', path)).toEqual(error(message));
  expect(await wire.call('JSON.DEL', 'k', `$[${range(99_999, () => 0)}]`)).toEqual(error('takes too long'));
  expect(await wire.call('JSON.GET', 'k', '$[?@ =~ "^(a+)+$"]')).toBe('[]');
  expect(await wire.call('JSON.ARRLEN', 'k')).toBe(1);

  await wire.call('JSON.SET', 'k', '$', JSON.stringify([range(5000, () => 0)]));
  expect(await wire.call('JSON.TYPE', 'k', `$[${range(201, () => 0)}][*]`)).toEqual(
    error('more than 1000000 values'),
  );
});

test('a small heap refuses more matches than it can hold', async () => {
  const wire = await (await startMayflyProcess({}, ['--max-old-space-size=48'])).connect();
  await wire.call('JSON.SET', 'k', '$', JSON.stringify(range(500_000, () => 1)));
  expect(await wire.call('JSON.CLEAR', 'k', '$[*]')).toEqual(error('JavaScript heap'));
  expect(await wire.call('JSON.CLEAR', 'k', '$[:8000]')).toBe(8000);
});
