import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { hasRedis, startMayflyProcess, startRedis, temporaryFolder, until } from '../support/servers';

const RENAMES = 'rename-command SET Put\nrename-command config knob\nrename-command KEYS ""\n';

function including(lines = RENAMES) {
  const include = join(temporaryFolder(), 'renames.conf');
  writeFileSync(include, lines);
  return { include };
}

test.each([['Mayfly', startMayflyProcess], ...(hasRedis ? [['Redis', startRedis]] : [])])(
  'clients and scripts know a command by its new name alone, and ACL rules by its old one, on %s',
  async (_, start) => {
    await play(await (await start(including())).connect(), [
      ['SET k v', error("unknown command 'SET'")],
      ['KEYS', error("unknown command 'KEYS'")],
      ['CONFIG GET timeout', error('unknown command')],
      ['pUT k v', 'OK'],
      ['PUT k', error("wrong number of arguments for 'set'")],
      ['KNOB GET timeout', ['timeout', '0']],
      ['MULTI'],
      ['PUT k w'],
      ['EXEC', ['OK']],
      [`EVAL "for i = 1, 3 do redis.call('put', 'k', i) end return redis.call('get', 'k')" 0`, '3'],
      [`EVAL "return redis.call('set', 'k', 1)" 0`, error('Unknown Redis command')],
      ['COMMAND INFO set keys', [null, null]],
      ['COMMAND INFO put', [expect.arrayContaining(['set', -3])]],
      ['COMMAND GETKEYS put a b', ['a']],
      ['COMMAND LIST FILTERBY PATTERN keys', []],
      ['ACL SETUSER default -set'],
      ['PUT k v', error("no permissions to run the 'set' command")],
    ]);
  },
);

test('the log and replicas get the real name, and take it whatever they rename', async () => {
  const primary = await startMayflyProcess({ ...including(), appendonly: 'yes', appendfsync: 'always' });
  const replica = await startMayflyProcess({
    ...including('rename-command SET ""\n'),
    replicaof: ['127.0.0.1', primary.port],
  });
  const [wire, reader] = [await primary.connect(), await replica.connect()];
  await until(async () => (await reader.info('master_link_status')) === 'up');
  await play(wire, [['PUT a 1'], [`EVAL "redis.call('PUT', 'b', 2)" 0`]]);
  await until(async () => String(await reader.run('MGET a b')) === '1,2');
  await primary.kill();

  const folder = join(primary.dir, 'appendonlydir');
  const path = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.incr.aof')),
  );
  expect(readFileSync(path, 'latin1')).not.toMatch(/put/i);
  // As Redis would have logged it.
  writeFileSync(path, '*3\r\n$3\r\nput\r\n$1\r\nc\r\n$1\r\n3\r\n', { flag: 'a' });
  const again = await startMayflyProcess({ ...including(), appendonly: 'yes', dir: primary.dir });
  expect(await (await again.connect()).run('MGET a b c')).toEqual(['1', '2', '3']);
});

test('a subcommand can be disabled, also under a new name, and a second line renames further', async () => {
  const lines = 'rename-command CONFIG a\nrename-command a b\nrename-command b|set ""\n';
  await play(await (await startMayflyProcess(including(lines))).connect(), [
    ['A GET timeout', error('unknown command')],
    ['B SET timeout 1', error("unknown command 'B'")],
    ['B GET timeout', ['timeout', '0']],
  ]);
});

test.each([
  ['NOSUCH x', 'there is no command named NOSUCH'],
  ['SET get', "the new name of set is another command's"],
  ['CONFIG|SET x', 'can only be disabled'],
])('rename-command %s stops the start', async (line, message) => {
  await expect(startMayflyProcess(including(`rename-command ${line}\n`))).rejects.toThrow(message);
});
