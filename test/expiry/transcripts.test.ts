import { expect } from 'vitest';
import { between, cases, error } from '../support/cases';

cases('key expiry', {
  'a cart keeps its deadline through INCR': [
    ['SET cos:ana:produse 2', 'OK'],
    ['EXPIRE cos:ana:produse 3600', 1],
    ['INCR cos:ana:produse', 3],
    ['TTL cos:ana:produse', between(3590, 3600)],
    ['EXPIRE cos:dan:produse 3600', 0],
  ],
  'NX refuses a second deadline, and GT only extends': [
    ['SET token:ana xyz EX 600', 'OK'],
    ['EXPIRE token:ana 60 NX', 0],
    ['EXPIRE token:ana 300 GT', 0],
    ['EXPIRE token:ana 1200 GT', 1],
    ['PEXPIRE token:ana 1500', 1],
    ['PTTL token:ana', between(1, 1500)],
  ],
  'SET and GETSET drop the deadline, and KEEPTTL keeps it': [
    ['SET k v EX 100'],
    ['SET k w KEEPTTL'],
    ['TTL k', between(90, 100)],
    ['GETSET k x', 'w'],
    ['TTL k', -1],
    ['EXPIRE k 100'],
    ['SET k y'],
    ['TTL k', -1],
  ],
  'conditions are judged before a past deadline deletes': [
    ['SET k v EX 100'],
    ['EXPIRE k -1 GT', 0],
    ['EXPIRE k -1 NX', 0],
    ['EXPIRE k -1 XX LT', 1],
    ['EXISTS k', 0],
    ['SET k v'],
    ['EXPIRE k 0 GT', 0],
    ['EXPIRE k 0 LT', 1],
    ['EXPIRE k 1 NX XX', error('not compatible')],
  ],
  'deadlines are exact to 64 bits, and overflow is refused': [
    ['SET k v'],
    ['PEXPIREAT k 9223372036854775806', 1],
    ['PEXPIREAT k 9223372036854775807 GT', 1],
    ['PEXPIREAT k 9223372036854775807 GT', 0],
    ['RENAME k other'],
    ['COPY other k'],
    ['PEXPIRETIME k', 9223372036854775807n],
    ['PEXPIREAT k 9007199254740993', 1],
    ['SET k w KEEPTTL'],
    ['PEXPIRETIME k', 9007199254740993n],
    ['EXPIRE k 9223372036854775', error("invalid expire time in 'expire'")],
    ['PEXPIRE k 9223372036854775807', error("invalid expire time in 'pexpire'")],
    ['EXPIREAT k -9223372036854776', error("invalid expire time in 'expireat'")],
    ['SET k v EX 9223372036854775807', error("invalid expire time in 'set'")],
  ],
  'a deadline beyond the range of timers does not fire at once': [
    ['SET k v PX 2147483648'],
    ['DEBUG SLEEP 0.01'],
    ['GET k', 'v'],
  ],
});

cases('field expiry', {
  'a code expires inside a profile, until HPERSIST': [
    ['HSET utilizator:7 nume Ana cod_sms 482913', 2],
    ['HEXPIRE utilizator:7 300 FIELDS 2 cod_sms email', [1, -2]],
    ['HTTL utilizator:7 FIELDS 2 cod_sms nume', [between(290, 300), -1]],
    ['HPERSIST utilizator:7 FIELDS 1 cod_sms', [1]],
    ['HTTL utilizator:7 FIELDS 1 cod_sms', [-1]],
  ],
  'the count after FIELDS is needed': [['HEXPIRE k 60 FIELDS cod', error('wrong number of arguments')]],
  'HSET drops a deadline, and HINCRBY keeps it': [
    ['HSETEX h EX 100 FIELDS 2 a 1 b 1', 1],
    ['HSET h a 2'],
    ['HINCRBY h b 1'],
    ['HTTL h FIELDS 2 a b', [-1, between(90, 100)]],
  ],
  'a time of 0 deletes the field, and the last field takes the key': [
    ['HSET h a 1 b 2'],
    ['HEXPIRE h 0 FIELDS 2 a b', [2, 2]],
    ['EXISTS h', 0],
  ],
  'a field that is given a past deadline counts as expired, and such a key does not': [
    ['HSET h a 1 b 2'],
    ['HEXPIRE h 0 FIELDS 1 a'],
    ['HSETEX h PXAT 1 FIELDS 1 c 3'],
    ['EXPIRE h 0'],
    ['INFO stats', expect.stringMatching(/^(?=.*\bexpired_subkeys:2\r)(?=.*\bexpired_keys:0\r)/s)],
  ],
  'a small hash lists fields with deadlines first, soonest leading': [
    ['HSET h a 1 b 2 c 3 d 4'],
    ['HEXPIRE h 200 FIELDS 1 c'],
    ['HEXPIRE h 100 FIELDS 1 d'],
    ['HKEYS h', ['d', 'c', 'a', 'b']],
    ['HPERSIST h FIELDS 1 d'],
    ['HKEYS h', ['c', 'a', 'b', 'd']],
  ],
});
