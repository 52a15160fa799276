import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { hasRedis, onBoth, startMayfly, startRedis, temporaryFolder } from '../support/servers';

const RUNS = Number(process.env.ACL_RUNS ?? 150);
const RULES =
  `on off nopass resetpass reset RESETKEYS allkeys allchannels resetchannels allcommands nocommands
  clearselectors skip-sanitize-payload >one >two ~* ~a* ~b %R~a* %W~a* %rw~b %R~* %W~c %~a %X~a %R %RR~b &* &a* &b
  +@all -@all +@read -@write +@STRING -@slow +@slow +@nosuch -@dangerous +@pubsub +get -GET +set -set +mget +copy +nosuch
  +config -config +config|get -config|set +config|nosuch +config|get|x +select|0 -select|0 +select| -select +select
  (+get (~a* (+@all (%R~b &b) ~c) +set) () (on) nonsense`.split(/\s+/);
const REQUESTS =
  `GET a, GET b, SET a 1, SET c 1, SET c 1 GET, MGET a b, COPY a c, EXISTS c, DEL a b, RENAME a b, SELECT 0,
  SELECT 1, CONFIG GET x, CONFIG SET x y, CONFIG nosuch, PUBLISH a m, SPUBLISH b m, SUBSCRIBE a b, PSUBSCRIBE a*,
  UNSUBSCRIBE z, AUTH x, GET, NOSUCH, SORT a STORE c, BITFIELD a GET u8 0, BITFIELD c SET u8 0 1, LMOVE a c LEFT LEFT,
  ZUNIONSTORE c 2 a b, XREAD STREAMS a b 0 0, GEORADIUS a 0 0 1 m STORE c, OBJECT ENCODING c`
    .split(/,\s+/)
    .map((line) => line.split(' '));

const ruleLists = fc.array(fc.array(fc.constantFrom(...RULES), { maxLength: 5 }), {
  minLength: 4,
  maxLength: 8,
});

test.skipIf(!hasRedis)('any rules make the same user as in Redis', async () => {
  const wires = [await (await startMayfly()).connect(3), await (await startRedis()).connect(3)];
  await fc.assert(
    fc.asyncProperty(ruleLists, async (lists) => {
      const commands = [
        ['ACL', 'SETUSER', 'u', 'reset'],
        // Mayfly's errors hide passwords, so these stay out of selectors.
        ...lists.filter((it) => !/\(.*>/.test(it.join())).map((rules) => ['ACL', 'SETUSER', 'u', ...rules]),
        ['ACL', 'GETUSER', 'u'],
        ['ACL', 'LIST'],
        ...REQUESTS.map((words) => ['ACL', 'DRYRUN', 'u', ...words]),
      ];
      const [ours, theirs] = await Promise.all(wires.map((wire) => wire.pipeline(commands)));
      for (const [i, words] of commands.entries()) expect(ours[i], words.join(' ')).toEqual(theirs[i]);
    }),
    { seed: 1, numRuns: RUNS },
  );
});

test('any rules, however odd, are refused or survive ACL SAVE and ACL LOAD', async () => {
  const aclfile = join(temporaryFolder(), 'users.acl');
  writeFileSync(aclfile, '');
  const wire = await (await startMayfly({ aclfile })).connect();
  const odd = fc.string({ unit: fc.constantFrom(...'~&%R()+-|*"\'\\ \n\t\xe9a'), maxLength: 3 });
  const rule = fc.tuple(
    fc.constantFrom('~', '&', '(~', '(&', '+select|', '(+get ~', ''),
    odd,
    fc.constantFrom('', ')'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(rule, { maxLength: 2 }), async (rules) => {
      const reply = await wire.call('ACL', 'SETUSER', 'u', 'reset', ...rules.map((it) => it.join('')));
      if (reply !== 'OK') return void expect(reply.error).toMatch(/^ERR (Error in ACL SETUSER|Unmatched)/);
      const before = await wire.run('ACL LIST');
      await play(wire, [['ACL SAVE'], ['ACL LOAD'], ['ACL LIST', before]]);
    }),
    { seed: 1, numRuns: RUNS * 2 },
  );
});

function aclFile(content) {
  const path = join(temporaryFolder(), 'users.acl');
  writeFileSync(path, content);
  return path;
}

onBoth('an ACL file', (start) => {
  test('is loaded at the start, saved, and reloaded whole or not at all', async () => {
    const aclfile = aclFile('user app on >pw ~a +get (~b +set)\n');
    const { connect } = await start({ aclfile });
    const [admin, app] = [await connect(), await connect()];
    await play(app, [['AUTH app pw'], ['GET a'], ['SET b 1'], ['GET b', error('NOPERM')]]);
    await play(admin, [['ACL SETUSER other'], ['ACL SAVE']]);
    expect(readFileSync(aclfile, 'latin1')).toBe(`${(await admin.run('ACL LIST')).join('\n')}\n`);
    writeFileSync(aclfile, 'user new on\nuser bad +nosuch\n');
    await play(admin, [
      ['ACL LOAD', error('users.acl:2: Error in applying operation')],
      ['ACL USERS', ['app', 'default', 'other']],
    ]);
    writeFileSync(aclfile, 'user new on\n');
    await play(admin, [['ACL LOAD'], ['ACL USERS', ['default', 'new']]]);
    await app.closed;
  });
});

test('an ACL file may have a BOM, CRLF, tabs and comments, and does not undo requirepass', async () => {
  const aclfile = aclFile('\ufeff# Users\r\n\r\n  USER app\ton >pw +PING \r\n');
  await play(await (await startMayfly({ aclfile, requirepass: 'x' })).connect(), [
    ['PING', error('NOAUTH')],
    ['AUTH app pw'],
    ['PING', 'PONG'],
  ]);
});

test('a bad ACL file stops the start, and its passwords stay out of the message', async () => {
  const aclfile = aclFile('user a on hunter2\nuser b\nuser b\n');
  await expect(startMayfly({ aclfile })).rejects.toThrow(
    `${aclfile}:1: A word after the name is not an ACL rule; a password starts with ">". ${aclfile}:3: Duplicate user 'b' found.`,
  );
  await expect(startMayfly({ aclfile, user: 'a on' })).rejects.toThrow('not in both');
});
