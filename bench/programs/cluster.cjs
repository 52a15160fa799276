// Times `startCluster` and what a test does with it, in a fresh process. It prints its figures as JSON.

const { startCluster } = require('../..');

async function measure() {
  const figures = {};
  const timed = async (name, work) => {
    const startedAt = performance.now();
    const result = await work();
    figures[name] = performance.now() - startedAt;
    return result;
  };
  const start = () => startCluster({ shards: 3, replicas: 1, clock: 'manual' });
  await (await timed('The first start in a process', start)).close();
  const cluster = await timed('The second start', start);
  const [first, second] = cluster.primaries;
  await timed('Moving a slot', () => cluster.moveSlot(0, second));
  await timed('A manual failover', () => cluster.failover(first));
  await timed('Killing a primary, until it is replaced', () => cluster.kill(second));
  await timed('Restarting it', () => cluster.restart(second));
  await timed('Moving the clock by a year', () => cluster.clock.advance(365 * 86_400_000));
  await cluster.close();
  return figures;
}

measure().then((figures) => console.log(JSON.stringify(figures)));
