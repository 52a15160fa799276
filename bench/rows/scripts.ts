import { sha1Hex } from '../../src/base/crypto';
import type { Dataset, Row } from '../support/throughput';

const RATE_LIMITER = `
redis.call('set', KEYS[1], 0, 'EX', ARGV[2], 'NX')
local consumed = redis.call('incrby', KEYS[1], ARGV[1])
return {consumed, redis.call('pttl', KEYS[1])}`;

const TOKEN_BUCKET = `
local capacity, rate, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local state = redis.call('HMGET', KEYS[1], 'tokens', 'at')
local tokens = math.min(capacity, (tonumber(state[1]) or capacity) + (now - (tonumber(state[2]) or now)) * rate / 1000)
local allowed = tokens >= cost
if allowed then tokens = tokens - cost end
redis.call('HSET', KEYS[1], 'tokens', tokens, 'at', now)
redis.call('PEXPIRE', KEYS[1], 3600000)
return {allowed and 1 or 0, math.floor(tokens)}`;

const JSON_UPDATE = `
local document = cjson.decode(redis.call('GET', KEYS[1]) or ARGV[1])
document.visits = document.visits + 1
redis.call('SET', KEYS[1], cjson.encode(document))
return document.visits`;

const DOCUMENT = '{"name":"someone","visits":0,"tags":["new","trial"],"plan":{"seats":5,"paid":false}}';
const LIBRARY = `#!lua name=limits\nredis.register_function('limit', function(KEYS, ARGV) ${RATE_LIMITER} end)`;

const data: Dataset = {
  async load(server) {
    for (const script of [RATE_LIMITER, TOKEN_BUCKET, JSON_UPDATE])
      await server.call('SCRIPT', 'LOAD', script);
    await server.call('FUNCTION', 'LOAD', LIBRARY);
  },
};

function row(name: string, ...command: (string | number)[]): Row {
  return { name, data, command, keyspace: 100_000, requests: 256_000 };
}

export const title = 'Scripts, pipeline 64';
export const rows: readonly Row[] = [
  row('Rate limiter', 'EVALSHA', sha1Hex(RATE_LIMITER), 1, 'rate:__rand_int__', 1, 3600),
  row('Token bucket', 'EVALSHA', sha1Hex(TOKEN_BUCKET), 1, 'bucket:__rand_int__', 100, 10, 1),
  row('JSON update with cjson', 'EVALSHA', sha1Hex(JSON_UPDATE), 1, 'doc:__rand_int__', DOCUMENT),
  row('Rate limiter as a function', 'FCALL', 'limit', 1, 'rate:__rand_int__', 1, 3600),
];
