import { ReplyError, wrongArity } from '../../../../base/errors';
import type { Handler } from '../../../../engine/command';
import type { Args } from '../../../../resp/args';
import type { ClusterNode } from '../../topology/node';
import { SlotSet } from '../../topology/slot-set';
import { Save } from '../../topology/topology';
import { readNode, readSlot } from '../arguments';
import type { Control } from '../control';

const HAS_KEYS = new ReplyError('ERR DB must be empty to perform CLUSTER FLUSHSLOTS.');
const ADDING_TO_REPLICA = new ReplyError('ERR A replica cannot have slots');
const SETTING_ON_REPLICA = new ReplyError('ERR Please use SETSLOT only with masters.');
const NOT_PRIMARY = new ReplyError('ERR Target node is not a master');
const BAD_ACTION = new ReplyError(
  'ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP',
);
const UNHEARD_OF = "I don't know about node";

function readSlots(args: Args): number[] {
  return args.range(2).map((_, i) => readSlot(args, 2 + i));
}

/** One at a time, since a fault in an earlier range is reported before one in a later. */
function* readRanges(args: Args): Generator<number> {
  if (args.count % 2 !== 0) throw wrongArity(`cluster|${args.text(1).toLowerCase()}`);
  for (let i = 2; i < args.count; i += 2) {
    const [first, last] = [readSlot(args, i), readSlot(args, i + 1)];
    if (first > last)
      throw new ReplyError(`ERR start slot number ${first} is greater than end slot number ${last}`);
    for (let slot = first; slot <= last; slot++) yield slot;
  }
}

/** Changes all of the slots, or none. */
function assigner(isAdding: boolean, read: (args: Args) => Iterable<number>): Handler<Control> {
  return ({ reply }, args, control) => {
    const { topology } = control;
    const named = new SlotSet();
    for (const slot of read(args)) {
      if (isAdding === (topology.owners[slot] !== undefined))
        throw new ReplyError(`ERR Slot ${slot} is already ${isAdding ? 'busy' : 'unassigned'}`);
      if (named.has(slot)) throw new ReplyError(`ERR Slot ${slot} specified multiple times`);
      named.add(slot);
    }
    if (isAdding && topology.myself.isReplica) throw ADDING_TO_REPLICA;
    for (const slot of named.list()) {
      topology.importingFrom.delete(slot);
      topology.assign(slot, isAdding ? topology.myself : undefined);
    }
    control.apply();
    reply.ok();
  };
}

export const addslots: Handler<Control> = assigner(true, readSlots);
export const addslotsrange: Handler<Control> = assigner(true, readRanges);
export const delslots: Handler<Control> = assigner(false, readSlots);
export const delslotsrange: Handler<Control> = assigner(false, readRanges);

export const flushslots: Handler<Control> = ({ db, reply }, _args, control) => {
  if (db.table.size > 0) throw HAS_KEYS;
  control.topology.assignAll(control.topology.myself, undefined);
  control.apply();
  reply.ok();
};

export const setslot: Handler<Control> = ({ reply }, args, control) => {
  const { topology } = control;
  const { myself, migratingTo, importingFrom } = topology;
  if (myself.isReplica) throw SETTING_ON_REPLICA;
  const slot = readSlot(args, 2);
  const isMine = topology.owners[slot] === myself;
  const isAction = (word: string, count = 5): boolean => args.is(3, word) && args.count === count;
  const readPrimary = (refusal?: string): ClusterNode => {
    const node = readNode(topology, args, 4, refusal);
    if (!node.isPrimary) throw NOT_PRIMARY;
    return node;
  };
  topology.hooks.settingSlot.emit(slot);

  if (isAction('MIGRATING')) {
    if (!isMine) throw new ReplyError(`ERR I'm not the owner of hash slot ${slot}`);
    migratingTo.set(slot, readPrimary(UNHEARD_OF));
  } else if (isAction('IMPORTING')) {
    if (isMine) throw new ReplyError(`ERR I'm already the owner of hash slot ${slot}`);
    importingFrom.set(slot, readPrimary(UNHEARD_OF));
  } else if (isAction('STABLE', 4)) {
    migratingTo.delete(slot);
    importingFrom.delete(slot);
  } else if (isAction('NODE')) giveSlot(control, slot, readPrimary());
  else throw BAD_ACTION;
  topology.touch(Save.Now);
  control.apply();
  reply.ok();
};

function giveSlot(control: Control, slot: number, owner: ClusterNode): void {
  const { topology, bus, config } = control;
  const { myself } = topology;
  const isLeaving = topology.owners[slot] === myself && owner !== myself;
  const hasKeys = control.countKeys(slot) > 0;
  if (isLeaving && hasKeys) {
    throw new ReplyError(
      `ERR Can't assign hashslot ${slot} to a different node while I still hold keys for this hash slot.`,
    );
  }
  if (!hasKeys) topology.migratingTo.delete(slot);
  topology.assign(slot, owner);
  if (isLeaving && myself.slotCount === 0 && config.get('cluster-allow-replica-migration'))
    bus.ownership.follow(owner, "it has been given this node's last slot");
  if (owner === myself && topology.importingFrom.delete(slot)) {
    topology.bumpEpoch();
    topology.mustAnnounce = true;
  }
}
