// The node starts with every slot. These give them up and take them back, as on a real cluster of one.

import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { Flag, subcommand } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import { readSwitch } from '../../../engine/shared/administration';
import type { Args } from '../../../resp/args';
import { countKeys } from '../../../store/traversal';
import type { ClusterMode } from '../cluster-mode';
import { clusterOnly } from '../declare';
import type { Member } from '../member';
import { SLOT_COUNT } from '../slots';

const HAS_KEYS = new ReplyError("ERR CLUSTER RESET can't be called with master nodes containing keys");
const BAD_SLOT = new ReplyError('ERR Invalid or out of range slot');
const ASSIGNING = Flag.Admin | Flag.Stale | Flag.NoAsyncLoading;

export const reset = subcommand(
  clusterOnly({
    syntax: 'CLUSTER RESET [HARD | SOFT]',
    summary: 'Gives up all slots, if there are no keys. HARD also takes a new ID.',
    flags: Flag.Admin | Flag.NoScript | Flag.Stale,
    run({ db, reply }, args, cluster) {
      if (args.count > 3) throw subcommandSyntaxError(args);
      const isHard = args.count === 3 && readSwitch(args, 2, 'HARD', 'SOFT');
      if (countKeys(db) > 0) throw HAS_KEYS;
      cluster.member?.reset(isHard);
      reply.ok();
    },
  }),
);

function readSlot(args: Args, index: number): number {
  return args.integerBetween(index, 0, SLOT_COUNT - 1, BAD_SLOT);
}

function* slotsOfRanges(args: Args): Generator<number> {
  for (let i = 2; i < args.count; i += 2) {
    const [first, last] = [readSlot(args, i), readSlot(args, i + 1)];
    if (first > last)
      throw new ReplyError(`ERR start slot number ${first} is greater than end slot number ${last}`);
    for (let slot = first; slot <= last; slot++) yield slot;
  }
}

/** Takes all of the slots, or none. */
function assign({ member }: ClusterMode, { reply }: Client, slots: Iterable<number>): void {
  const { topology } = member as Member;
  const taken = new Set<number>();
  for (const slot of slots) {
    if (topology.owners[slot]) throw new ReplyError(`ERR Slot ${slot} is already busy`);
    if (taken.has(slot)) throw new ReplyError(`ERR Slot ${slot} specified multiple times`);
    taken.add(slot);
  }
  for (const slot of taken) topology.assign(slot, topology.myself);
  topology.commit();
  reply.ok();
}

export const addslots = subcommand(
  clusterOnly({
    syntax: 'CLUSTER ADDSLOTS slot [slot ...]',
    summary: 'Takes slots back after CLUSTER RESET.',
    flags: ASSIGNING,
    run: (client, args, cluster) =>
      assign(
        cluster,
        client,
        args.range(2).map((_, i) => readSlot(args, 2 + i)),
      ),
  }),
);

export const addslotsrange = subcommand(
  clusterOnly({
    syntax: 'CLUSTER ADDSLOTSRANGE start-slot end-slot [start-slot end-slot ...]',
    summary: 'Takes ranges of slots back after CLUSTER RESET.',
    flags: ASSIGNING,
    run(client, args, cluster) {
      if (args.count % 2 !== 0) throw wrongArity('cluster|addslotsrange');
      assign(cluster, client, slotsOfRanges(args));
    },
  }),
);
