import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { onBoth, temporaryFolder, until } from '../support/servers';

onBoth('what the log gets', (start) => {
  async function startLogging(settings = {}) {
    const dir = temporaryFolder();
    const { connect } = await start({ ...settings, dir, appendonly: 'yes', appendfsync: 'always' });
    const wire = await connect();
    const run = async (...lines) => {
      for (const line of lines) await wire.run(line);
    };
    const logged = () =>
      readFileSync(join(dir, 'appendonlydir', 'appendonly.aof.1.incr.aof'), 'latin1')
        .replace(/[*$]\d+\r\n/g, '')
        .replaceAll('\r\n', ' ');
    return { connect, wire, run, logged };
  }

  test('UNLINK under the lazyfree settings', async () => {
    const { wire, run, logged } = await startLogging({
      'lazyfree-lazy-expire': 'yes',
      'lazyfree-lazy-server-del': 'yes',
    });
    await run('SADD popped a', 'SPOP popped 1', 'SET past v', 'EXPIRE past -1', 'SET due v PX 1');
    await until(async () => (await wire.run('EXISTS due')) === 0);
    expect(logged().match(/(?<=UNLINK )\w+/g)).toEqual(['popped', 'past', 'due']);
  });

  test('SET with PXAT as it came, and all the fields of HGETDEL', async () => {
    const { run, logged } = await startLogging();
    await run('set k v pxat 9000000000000', 'HSET h a 1 b 2', 'HGETDEL h FIELDS 2 a missing');
    expect(logged()).toContain('set k v pxat 9000000000000 HSET h a 1 b 2 HDEL h a missing ');
  });

  test('no deletion for a due key that a blocked client only looked at', async () => {
    const { connect, wire, run, logged } = await startLogging();
    await run('DEBUG SET-ACTIVE-EXPIRE 0');
    (await connect()).run('BLPOP k 0').catch(() => {});
    await until(async () => (await wire.run('INFO clients')).includes('blocked_clients:1'));
    await run('SELECT 1', 'MULTI', 'RPUSH k v', 'PEXPIRE k 1', 'EXEC', 'DEBUG SLEEP 0.01', 'SWAPDB 0 1');
    await run('SELECT 0', 'SET marker 1', 'EXISTS k');
    expect(logged()).toContain('SET marker 1 DEL k');
  });
});
