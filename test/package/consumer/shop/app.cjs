// A small app that knows nothing of Mayfly. It connects as it loads, and never closes its plain clients.

const { Queue, QueueEvents, Worker } = require('bullmq');

const { CLIENT, REDIS_URL, REDIS_HOST, REDIS_PORT } = process.env;
const HOLD_SECONDS = 45;

function connect() {
  if (CLIENT === 'ioredis') {
    const redis = new (require('ioredis'))(REDIS_URL);
    return {
      call: (...words) => redis.call(...words),
      subscribe: (channel, listener) => redis.on('message', (_, text) => listener(text)).subscribe(channel),
    };
  }
  // It has no error listener, so a lost connection would end the process.
  const redis = require('redis').createClient({ url: REDIS_URL });
  redis.connect();
  return {
    call: (...words) => redis.sendCommand(words.map(String)),
    subscribe: (channel, listener) => redis.subscribe(channel, listener),
  };
}

const redis = connect();
redis.call('XGROUP', 'CREATE', 'orders', 'packers', '$', 'MKSTREAM');
redis.call('CONFIG', 'SET', 'notify-keyspace-events', 'Ex');

const holdSeat = (seat) => redis.call('SET', `hold:${seat}`, 1, 'EX', HOLD_SECONDS);
connect().subscribe('__keyevent@0__:expired', async (key) => {
  if (!key.startsWith('hold:')) return;
  await redis.call('INCR', 'renewals');
  await holdSeat(key.slice('hold:'.length));
});

const connection = { host: REDIS_HOST, port: Number(REDIS_PORT) };
const mail = new Queue('mail', { connection });
const mailEvents = new QueueEvents('mail', { connection });
const mailer = new Worker(
  'mail',
  async ({ data, attemptsMade, timestamp }) => {
    await redis.call('RPUSH', 'tries', Date.now() - timestamp);
    if (attemptsMade < data.failures) throw new Error('The mail server is down');
    return 'sent';
  },
  { connection },
);

module.exports = {
  redis,
  holdSeat,
  mail,
  mailEvents,
  close: () => Promise.all([mailer.close(), mailEvents.close(), mail.close()]),
};
