import { expect } from 'vitest';

/** Returns a check that the server uses exactly as much memory as it does now. */
export async function watchForLeaks(server, wire) {
  const { memory, reclaimer } = server.engine.keyspace.storage;
  await wire.run('SET warm up');
  const usedBefore = memory.usedBytes;
  return () => {
    while (reclaimer.step());
    expect(memory.usedBytes).toBe(usedBefore);
  };
}
