import { ReplyError, SYNTAX_ERROR, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import { SLOT_COUNT } from '../slots';
import { Export } from './export';
import { Import } from './import';
import { SlotMigrations } from './slot-migrations';
import { SlotRanges } from './slot-ranges';
import type { Task } from './task';

export { SlotMigrations };

const ID_LENGTH = 40;

const UNKNOWN_ARGUMENT = new ReplyError('ERR unknown argument');

export function migration({ reply }: Client, args: Args, migrations: SlotMigrations): void {
  const { task, endedTasks } = migrations;
  if (args.is(2, 'IMPORT')) {
    if (args.count % 2 === 0) throw wrongArity('cluster|migration');
    reply.text(migrations.startImport(SlotRanges.read(args, 3)));
  } else if (args.is(2, 'STATUS')) {
    const tasks = (task ? [task, ...endedTasks] : endedTasks).filter(readChoice(args));
    writeStructure(
      reply,
      tasks.slice(0, args.is(3, 'ID') ? 1 : undefined).map(({ status }) => status),
    );
  } else if (args.is(2, 'CANCEL')) {
    const isChosen = readChoice(args);
    reply.flag(task !== undefined && isChosen(task) && migrations.cancel('user request'));
  } else throw UNKNOWN_ARGUMENT;
}

function readChoice(args: Args): (task: Task) => boolean {
  const isById = args.is(3, 'ID');
  if (args.count <= 5 && !isById && !args.is(3, 'ALL')) throw UNKNOWN_ARGUMENT;
  if (args.count !== (isById ? 5 : 4)) throw wrongArity('cluster|migration');
  return ({ id }) => !isById || id === args.text(4);
}

/** Most of its steps have no reply, since both ends of a connection send commands. */
export function syncslots(client: Client, args: Args, migrations: SlotMigrations): void {
  const { attempt, topology } = migrations;
  if (!client.isReplaying && (!client.isInternal || topology.myself.isReplica)) {
    client.closeAfterReply();
    const allowed = client.isInternal ? 'master' : 'internal clients';
    throw new ReplyError(`ERR CLUSTER SYNCSLOTS subcommands are only allowed for ${allowed}`);
  }
  const is = (step: string, count: number): boolean => args.is(2, step) && args.count === count;
  if (args.is(2, 'CONF') && args.count >= 5) configure(client, args, migrations);
  else if (args.is(2, 'SYNC') && args.count >= 6) sync(client, args, migrations);
  else if (is('RDBCHANNEL', 4)) openSnapshot(client, args.text(3), migrations);
  else if (is('ACK', 5)) {
    if (attempt instanceof Export)
      attempt.acknowledge(client, args.is(3, 'WAIT-STREAM-EOF'), args.integer(4));
  } else if (is('SNAPSHOT-EOF', 3) || is('STREAM-EOF', 3)) {
    const isExpected = args.is(2, 'SNAPSHOT-EOF') === (migrations.task?.snapshotState !== 'completed');
    if (!(attempt instanceof Import && attempt.inflow.client === client && isExpected))
      throw new ReplyError(`ERR Unexpected CLUSTER SYNCSLOTS ${args.text(2)}`);
    attempt.inflow.hasEnded = true;
  } else if (!is('FAIL', 4)) throw SYNTAX_ERROR;
}

function configure(client: Client, args: Args, { topology, callers, notice }: SlotMigrations): void {
  if (args.count % 2 === 0) throw wrongArity('cluster|syncslots');
  for (let i = 3; i < args.count; i += 2) {
    const value = args.text(i + 1);
    if (args.is(i, 'NODE-ID')) {
      if (value.length !== ID_LENGTH) throw new ReplyError(`ERR Invalid node id length ${value.length}`);
      const node = topology.nodes.get(value);
      if (!node) throw new ReplyError(`ERR Node ${value} not found in cluster`);
      callers.set(client, node);
    } else if (args.is(i, 'ASM-TASK')) {
      if (!topology.myself.isReplica)
        throw new ReplyError('ERR CLUSTER SYNCSLOTS CONF ASM-TASK only allowed on replica');
      notice.take(value);
    } else if (!args.is(i, 'SLOT-INFO') && !args.is(i, 'CAPA')) {
      // The first is a hint at sizes, which an index that never pauses does without.
      throw new ReplyError(`ERR Unknown option ${args.text(i)}`);
    }
  }
  client.reply.ok();
}

function sync(client: Client, args: Args, migrations: SlotMigrations): void {
  if (args.count % 2 === 1) throw wrongArity('cluster|syncslots');
  migrations.startExport(client, args.text(3), SlotRanges.read(args, 4));
  client.reply.simple('RDBCHANNELSYNCSLOTS');
}

function openSnapshot(client: Client, id: string, { task, attempt }: SlotMigrations): void {
  if (id.length !== ID_LENGTH) throw new ReplyError('ERR Invalid task id');
  if (!task) throw new ReplyError('ERR No slot migration task in progress');
  if (!(attempt instanceof Export) || task.state !== 'wait-rdbchannel' || task.id !== id)
    throw new ReplyError('ERR Another migration task is already in progress');
  attempt.sendSnapshotTo(client);
}

/** It is not propagated itself: the deletions are, as they are made. */
export function trimslots(client: Client, args: Args, migrations: SlotMigrations): void {
  const { trimmer, unserved } = migrations.context.routing;
  if (!args.is(1, 'RANGES')) throw new ReplyError('ERR missing ranges argument');
  const count = args.integer(2);
  if (count > SLOT_COUNT || args.count !== 3 + 2 * count)
    throw new ReplyError('ERR invalid number of ranges');
  const slots = [...SlotRanges.read(args, 3).slots];
  if (!client.isReplaying && migrations.topology.myself.isPrimary) {
    const served = slots.find((slot) => unserved.isServed(slot));
    if (served !== undefined) throw new ReplyError(`ERR the slot ${served} is served by this node`);
    if (slots.some((slot) => migrations.task?.slots.has(slot))) migrations.cancel('TRIMSLOTS');
  }
  trimmer.trim(slots);
  if (client.kind === 'log') trimmer.finish(slots);
  client.effects.suppress();
  client.reply.ok();
}
