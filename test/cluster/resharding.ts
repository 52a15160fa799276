// The two ways to move slots between nodes of any kind, through the wire alone.

import { Cluster } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { slotOf as slotOfSlice } from '../../src/base/hash-slot';
import { startMayfly, startRedis, until } from '../support/servers';
import { formCluster, startNode } from './nodes';

export const slotOf = (key) => slotOfSlice(Slice.of(key));

const STAYS_PRIMARY = { 'cluster-allow-replica-migration': 'no' };

export const mayflyNode = (settings) =>
  startNode((all) => startMayfly(all, { random: undefined }), { ...STAYS_PRIMARY, ...settings });
export const redisNode = (settings) => startNode(startRedis, { ...STAYS_PRIMARY, ...settings });

/** Each shard is a list of what starts its primary and its replicas. Returns the nodes in that shape. */
export async function startShards(shards, settings = {}) {
  const started = await Promise.all(
    shards.map((starts) => Promise.all(starts.map((start) => start(settings)))),
  );
  await formCluster(...started);
  await agreement(started.flat());
  return started;
}

/** A flat list of names and values, as an object. */
export const fieldsOf = (flat) =>
  Object.fromEntries(flat.flatMap((name, i) => (i % 2 ? [] : [[name, flat[i + 1]]])));

/** Resolves once all of the nodes are up, and agree on who has each slot and on their secret. */
export function agreement(nodes) {
  return until(async () => {
    const views = new Set();
    for (const { wire } of nodes) {
      if (!(await wire.run('CLUSTER INFO')).includes('cluster_state:ok')) return false;
      const ranges = await wire.run('CLUSTER SLOTS');
      const secret = await wire.run('DEBUG INTERNAL_SECRET');
      views.add([secret, ...ranges.map(([first, last, [, , id]]) => `${first}-${last}:${id}`)].join());
    }
    return views.size === 1;
  });
}

export async function caughtUp(primary, replica) {
  const offset = Number(await primary.wire.info('master_repl_offset'));
  await until(async () => Number(await replica.wire.info('slave_repl_offset')) >= offset);
}

/** It follows redirections for as long as it takes. */
export function clientOf(nodes) {
  const client = new Cluster(
    nodes.map(({ port }) => ({ host: '127.0.0.1', port })),
    {
      maxRedirections: 10_000,
      retryDelayOnTryAgain: 1,
      retryDelayOnClusterDown: 10,
      slotsRefreshTimeout: 30_000,
    },
  );
  onTestFinished(() => client.disconnect());
  return client.on('error', () => {});
}

export async function openSlot(from, to, slot) {
  expect(await to.wire.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', from.id)).toBe('OK');
  expect(await from.wire.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', to.id)).toBe('OK');
}

export const migrateKeys = (from, to, keys) =>
  from.wire.call('MIGRATE', '127.0.0.1', to.port, '', 0, 30_000, 'KEYS', ...keys);

/** For a slot that is open. */
export async function finishSlot(from, to, slot) {
  const someKeys = () => from.wire.call('CLUSTER', 'GETKEYSINSLOT', slot, 20);
  for (let keys = await someKeys(); keys.length > 0; keys = await someKeys())
    expect(await migrateKeys(from, to, keys)).toMatch(/^(OK|NOKEY)$/);
  expect(await to.wire.call('CLUSTER', 'SETSLOT', slot, 'NODE', to.id)).toBe('OK');
  // A node that has lost its last slot may be a replica by now, and refuse.
  await from.wire.call('CLUSTER', 'SETSLOT', slot, 'NODE', to.id);
}

export async function moveKeyByKey(from, to, slot) {
  await openSlot(from, to, slot);
  await finishSlot(from, to, slot);
}

export async function statusOf({ wire }, id) {
  const [status] = await wire.call('CLUSTER', 'MIGRATION', 'STATUS', 'ID', id);
  return status && fieldsOf(status);
}

/** Resolves once the source has no keys of the slots any more. */
export async function moveAtomically(from, to, first, last = first) {
  const id = await to.wire.call('CLUSTER', 'MIGRATION', 'IMPORT', first, last);
  expect(id).toMatch(/^[0-9a-f]{40}$/);
  for (const node of [to, from]) await until(async () => (await statusOf(node, id))?.state === 'completed');
  await until(async () => (await from.wire.run('CLUSTER INFO')).includes('active_trim_running:0'));
  return id;
}

export const digestOf = ({ wire }) => wire.run('DEBUG DIGEST');

/** Resolves once the replica has just what its primary has, hidden keys and all. */
export const untilEqual = (primary, replica) =>
  until(async () => (await digestOf(primary)) === (await digestOf(replica)));

/** No destination is near enough for the source to hand over, until the returned function is called. */
function delayHandoff({ engine: { config } }) {
  config.set('cluster-slot-migration-handoff-max-lag-bytes', -1);
  return () => config.set('cluster-slot-migration-handoff-max-lag-bytes', 1000);
}

/** The source must be a Mayfly in this process. */
export async function importUpToHandoff(source, destination, slot) {
  const proceed = delayHandoff(source);
  const id = await destination.wire.call('CLUSTER', 'MIGRATION', 'IMPORT', slot, slot);
  await until(async () => (await statusOf(destination, id)).state === 'wait-stream-eof');
  return { id, proceed };
}
