// The image's entry point and health check, as scripts, with a folder that stands for the container's root.

import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { makeCertificate } from '../support/certificates';
import { BIN, hasRedis, isOnPath, startMayfly, temporaryFolder, until } from '../support/servers';
import { commandLineOf, isLinux, launch, onFreePort } from './support';

const DOCKER = join(import.meta.dirname, '../../docker');
const ENTRY_POINT = join(DOCKER, 'docker-entrypoint.sh');

function container(files = {}) {
  const root = temporaryFolder();
  const write = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: 0o755 });
    return join(root, path);
  };
  for (const folder of ['data', 'dev/shm']) mkdirSync(join(root, folder), { recursive: true });
  for (const [path, content] of Object.entries(files)) write(path, content);
  // As under --user. docker/check.sh tries what root does.
  write('bin/id', '#!/bin/sh\necho 1000');
  write('bin/mayflydb', `#!/bin/sh\necho "$@" >'${root}/words'\nexec '${process.execPath}' '${BIN}' "$@"`);
  const common = {
    PATH: `${root}/bin:${process.env.PATH}`,
    MAYFLY_IMAGE_ROOT: root,
    MAYFLY_BASE_CONFIG: write('base.conf', 'bind 127.0.0.1\nport 0'),
  };
  const start = (env, words = ['mayflydb'], entryPoint = ENTRY_POINT) =>
    launch(['sh', entryPoint, ...words], {
      cwd: join(root, 'data'),
      env: { ...common, ...env },
    });
  const isHealthy = (env) =>
    new Promise((resolve) => {
      const options = { env: { ...common, ...env } };
      execFile('sh', [join(DOCKER, 'mayflydb-healthcheck')], options, (failure) => resolve(!failure));
    });
  return { root, write, start, isHealthy };
}

async function expectPassword(server, password) {
  const wire = await server.connect();
  expect(await wire.run('PING')).toEqual(error('NOAUTH'));
  expect(await wire.call('AUTH', Buffer.from(password))).toBe('OK');
  return wire;
}

const settingOf = async (wire, name) => (await wire.call('CONFIG', 'GET', name))[1];

describe.skipIf(!isLinux)('the image', () => {
  test.skipIf(!hasRedis)('runs a cluster, which is healthy once it stands', async () => {
    const { start, isHealthy } = container();
    const launcher = start({ REDIS_PASSWORD: 'hush' }, ['cluster', '--shards', '2']);
    await launcher.printed(/(\[2\/2])/);
    // Its nodes hold back for two seconds, as after any start.
    const wasHealthyEarly = (await isHealthy()) && !launcher.output().includes('Ready to accept');
    await launcher.printed(/(Ready to accept)/);
    expect([wasHealthyEarly, await isHealthy()]).toEqual([false, true]);
    const wire = await expectPassword(launcher, 'hush');
    expect(await wire.run('CLUSTER INFO')).toContain('cluster_state:ok');
    launcher.child.kill();
    expect(await launcher.exited).toEqual([0, null]);
  });

  const ODD = `--p "a' $b * \\ é #`;

  test.each([
    [{ REDIS_PASSWORD: ODD, ALLOW_EMPTY_PASSWORD: 'yes' }, ODD],
    [{ REDIS_PASSWORD: '', VALKEY_PASSWORD: 'hush\r' }, 'hush'],
    [{ REDIS_ARGS: ` --save ""\n--requirepass hush*'` }, "hush*'"],
    [{ REDIS_EXTRA_FLAGS: '--requirepass hush', REDIS_PASSWORD: 'other' }, 'hush'],
    [{ VALKEY_EXTRA_FLAGS: '--requirepass hush' }, 'hush'],
  ])('takes the password in %j, and puts it on no command line', async (env, password) => {
    const { root, start } = container();
    const server = start(env);
    await expectPassword(server, password);
    expect(readFileSync(join(root, 'words'), 'utf8')).toBe('\n');
    expect(commandLineOf(server.child.pid)).toMatch(/^mayflydb 127.0.0.1:\d+$/);
  });

  test.each(['valkey-server', 'entrypoint.sh'])(
    'serves as the entry point %s, with no command',
    async (name) => {
      const { root, start } = container();
      symlinkSync(ENTRY_POINT, join(root, name));
      const server = start({ REDIS_ARGS: '--requirepass hush' }, [], join(root, name));
      await expectPassword(server, 'hush');
      expect(server.output()).toContain('* Ready to accept connections');
    },
  );

  test('a password in a file wins, however the file was saved', async () => {
    const { write, start } = container();
    const env = { REDIS_PASSWORD: 'other', REDIS_PASSWORD_FILE: write('secret', '\ufeffhu sh\r\n') };
    await expectPassword(start(env), 'hu sh');
  });

  test.each([
    [{ REDIS_PASSWORD_FILE: 'missing' }, 'REDIS_PASSWORD_FILE: cannot read missing: no such file'],
    [{ VALKEY_PASSWORD_FILE: '/dev/null' }, 'There is no password: give one in VALKEY_PASSWORD_FILE'],
    [{ REDIS_PASSWORD: '' }, 'There is no password'],
    [{ ALLOW_EMPTY_PASSWORD: 'no' }, 'There is no password'],
    [{ REDIS_ARGS: '--requirepas=hush' }, 'REDIS_ARGS: --requirepas: unknown setting\n'],
    [{ REDIS_TLS_ENABLED: 'on' }, "REDIS_TLS_ENABLED must be 'yes' or 'no'"],
    [{ REDIS_PORT_NUMBER: 'x' }, 'REDIS_PORT_NUMBER: port: '],
    [{ REDIS_REPLICATION_MODE: 'slave' }, 'a replica needs REDIS_MASTER_HOST'],
    [{ REDIS_REPLICATION_MODE: 'slave', REDIS_SENTINEL_HOST: '127.0.0.1' }, 'SENTINEL_HOST is not supported'],
    [{ REDIS_DATA_DIR: 'missing' }, 'cannot enter the data folder missing'],
  ])('does not start with %j', async (env, message) => {
    const { exited, output } = container().start(env);
    expect(await exited).toEqual([1, null]);
    expect(output()).toContain(message);
  });

  test('starts with no password where that is meant', async () => {
    for (const env of [{}, { REDIS_PASSWORD: '', ALLOW_EMPTY_PASSWORD: 'yes' }]) {
      const wire = await container().start(env).connect();
      expect(await settingOf(wire, 'appendonly')).toBe('no');
    }
  });

  test('outside of it, the variables are left to clients', async () => {
    const env = { ...process.env, REDIS_PASSWORD: 'hush', REDIS_ARGS: '--requirepass hush' };
    const wire = await launch([process.execPath, BIN, '--port', '0'], { env }).connect();
    expect(await wire.run('PING')).toBe('PONG');
  });

  test("files override variables, REDIS_ARGS the files, and the command's flags all", async () => {
    const { root, start } = container({
      'redis-stack.conf': 'requirepass stack\ndaemonize yes\ndir /nowhere\ntimeout 1\nhz 1\ndatabases 1',
      'data/own.conf': 'timeout 2\nhz 2\ndatabases 2',
    });
    const env = { REDIS_PASSWORD: 'variable', REDIS_ARGS: '--hz 3 --databases 3' };
    const wire = await expectPassword(
      start(env, ['redis-stack-server', 'own.conf', '--databases', '4']),
      'stack',
    );
    const values = await Promise.all(['timeout', 'hz', 'databases', 'dir'].map((it) => settingOf(wire, it)));
    expect(values).toEqual(['2', '3', '4', join(root, 'data')]);
  });

  test('a new REDIS_PASSWORD counts after CONFIG REWRITE', async () => {
    const { root, start } = container({ 'redis-stack.conf': '' });
    const first = start({ REDIS_PASSWORD: 'old' });
    await play(await expectPassword(first, 'old'), [['CONFIG SET timeout 9'], ['CONFIG REWRITE', 'OK']]);
    first.child.kill();
    await first.exited;
    expect(readFileSync(join(root, 'redis-stack.conf'), 'utf8')).not.toContain('bind');
    const wire = await expectPassword(start({ REDIS_PASSWORD: 'new' }), 'new');
    expect(await settingOf(wire, 'timeout')).toBe('9');
  });

  test("reads Bitnami's mounted files, ACL file and lists", async () => {
    const { write, start } = container({
      'opt/bitnami/valkey/mounted-etc/valkey.conf': 'requirepass first\ntimeout 77',
      'opt/bitnami/valkey/mounted-etc/overrides.conf': 'requirepass second',
    });
    const env = {
      VALKEY_ACLFILE: write('users.acl', 'user app on >pw +@all'),
      VALKEY_DISABLE_COMMANDS: 'FLUSHDB,FLUSHALL',
      VALKEY_RDB_POLICY: '900#1 600#5',
      VALKEY_AOF_ENABLED: 'yes',
    };
    await play(await expectPassword(start(env, ['/opt/bitnami/scripts/valkey/run.sh']), 'second'), [
      ['CONFIG GET timeout', ['timeout', '77']],
      ['CONFIG GET save', ['save', '900 1 600 5']],
      ['CONFIG GET appendonly', ['appendonly', 'yes']],
      ['FLUSHALL', error('unknown command')],
      ['AUTH app pw', 'OK'],
    ]);
  });

  test.each([
    ['bitnami/redis/data', () => ({})],
    ['bitnami/valkey/data', () => ({})],
    ['volume', (root) => ({ REDIS_DATA_DIR: join(root, 'volume'), ALLOW_EMPTY_PASSWORD: 'yes' })],
  ])("keeps Bitnami's log in /%s", async (folder, envFor) => {
    const { root, start } = container();
    mkdirSync(join(root, folder), { recursive: true });
    const first = start(envFor(root));
    await (await first.connect()).run('SET k v');
    first.child.kill('SIGKILL');
    await first.exited;
    expect(await (await start(envFor(root)).connect()).run('GET k')).toBe('v');
    expect(readdirSync(join(root, folder))).toContain('appendonlydir');
    expect(readdirSync(join(root, 'data'))).toEqual([]);
  });

  test('replicates', async () => {
    const primary = await startMayfly({ requirepass: 'hush' });
    await play(await primary.connect(), [['AUTH hush'], ['SET k v']]);
    const server = container().start({
      VALKEY_REPLICATION_MODE: 'replica',
      VALKEY_PRIMARY_HOST: '127.0.0.1',
      VALKEY_PRIMARY_PORT_NUMBER: primary.port,
      VALKEY_PRIMARY_PASSWORD: 'hush',
    });
    const wire = await server.connect();
    await until(async () => (await wire.run('GET k')) === 'v');
    expect(await wire.run('SET k w')).toEqual(error('READONLY'));
  });

  test('runs any other command as it is', async () => {
    const { exited, output } = container().start({ REDIS_DATA_DIR: 'missing' }, ['echo', 'a  b']);
    await exited;
    expect(output()).toBe('a  b\n');
  });
});

describe.skipIf(!isLinux || !hasRedis)('its health check', () => {
  const hasAddress = (root) => until(() => readdirSync(join(root, 'dev/shm')).includes('mayflydb-address'));

  test('finds the port, needs no password, and fails once the server is gone', async () => {
    const { root, start, isHealthy } = container();
    const server = start({ REDIS_PASSWORD: 'hush' });
    await hasAddress(root);
    expect(await isHealthy()).toBe(true);
    const wire = await expectPassword(server, 'hush');
    expect(await wire.run('CONFIG SET port 0')).toBe('OK');
    expect(await isHealthy()).toBe(true);
    await wire.run('CONFIG SET bind 127.0.0.2');
    expect(await isHealthy()).toBe(true);
    server.child.kill('SIGKILL');
    await server.exited;
    expect(await isHealthy()).toBe(false);
  });

  test.skipIf(!isOnPath('openssl'))("passes Bitnami's TLS, which closes the plain port", async () => {
    const { root, start, isHealthy } = container();
    const { cert, key } = makeCertificate(root, 'own');
    const tls = { REDIS_TLS_CERT_FILE: cert, REDIS_TLS_KEY_FILE: key, REDIS_TLS_CA_FILE: cert };
    const { started: endpoints, port } = await onFreePort((port) => {
      const ports = { REDIS_PORT_NUMBER: port, REDIS_TLS_PORT_NUMBER: port };
      return start({ REDIS_TLS_ENABLED: 'yes', ...ports, ...tls }).printed(/Listening on (.*?)"/);
    });
    expect(endpoints).toBe(`127.0.0.1:${port} (TLS)`);
    await hasAddress(root);
    expect(await isHealthy()).toBe(true);
  });

  test('takes options of its own, without their passwords', async () => {
    const { isHealthy, root } = container({
      'bin/redis-cli': '#!/bin/sh\necho "$@" >"$MAYFLY_IMAGE_ROOT/words"\necho PONG',
    });
    const options = '-a hush -p 1 --pass -a -u redis://me:hush@127.0.0.1:2 --tls';
    expect(await isHealthy({ MAYFLY_HEALTHCHECK_ARGS: options })).toBe(true);
    expect(readFileSync(join(root, 'words'), 'utf8')).toBe('-p 1 -u redis://127.0.0.1:2 --tls ping\n');
  });
});
