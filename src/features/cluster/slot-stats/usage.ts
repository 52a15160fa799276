// Charges each outermost command's time and traffic to its slot. One that waits is charged when it is answered.

import type { Slice } from '../../../base/bytes/slice';
import type { Wait } from '../../../engine/blocking/wait';
import type { Client } from '../../../engine/client';
import type { Command } from '../../../engine/command';
import { wireBytesOf } from '../../../engine/shared/wire-bytes';
import type { Args } from '../../../resp/args';
import { NO_SLOT } from '../routing/request-slots';
import type { Routing } from '../routing/routing';
import { SLOT_COUNT, slotOf } from '../slots';
import type { Host, Offers } from './host';

const MULTI_BYTES = '*1\r\n$5\r\nMULTI\r\n'.length;
const SELECT_BYTES = '*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n'.length;

export class Usage {
  /** By slot. */
  readonly micros: Float64Array = new Float64Array(SLOT_COUNT);
  readonly bytesIn: Float64Array = new Float64Array(SLOT_COUNT);
  readonly bytesOut: Float64Array = new Float64Array(SLOT_COUNT);
  private countsTime = false;
  private countsTraffic = false;
  /** Of the running command. The slot is negative if it has none. */
  private caller: Client | undefined = undefined;
  private slot = NO_SLOT;
  private requestBytes = 0;
  private replyStart = 0;
  private streamStart = 0;
  private hasRunScript = false;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
    private readonly routing: Routing,
  ) {
    routing.member.topology.hooks.ownersChanged.add((slots) => {
      for (const slot of slots.list()) this.micros[slot] = this.bytesIn[slot] = this.bytesOut[slot] = 0;
    });
  }

  count(time: boolean, traffic: boolean): void {
    const { dispatcher, blocking } = this.engine;
    const isOn = time || traffic;
    [this.countsTime, this.countsTraffic] = [time, traffic];
    this.caller = undefined;
    dispatcher.timeEverything('slot stats', time);
    dispatcher.calling.toggle(this.calling, isOn);
    dispatcher.finished.toggle(this.finished, isOn);
    blocking.answered.toggle(this.answered, isOn);
    this.offers.cluster.scriptBegan.toggle(this.noteScript, isOn);
    this.offers.pubsub.deliveredToShard.toggle(this.delivered, traffic);
  }

  reset(): void {
    for (const figures of [this.micros, this.bytesIn, this.bytesOut]) figures.fill(0);
  }

  /** The end of the replicas' stream, less what belongs to no slot. */
  private get streamEnd(): number {
    return this.offers.replication.offset - this.engine.effects.replicas.selectCount * SELECT_BYTES;
  }

  private readonly calling = (client: Client, command: Command, args: Args): void => {
    if (this.engine.dispatcher.depth > 0) return;
    this.slot = client.kind === 'log' ? NO_SLOT : this.routing.requests.slotOf(client, command, args);
    this.caller = client;
    this.hasRunScript = false;
    if (!this.countsTraffic) return;
    this.requestBytes = wireBytesOf(args);
    this.replyStart = client.reply.length;
    this.streamStart = this.streamEnd;
    const request = this.offers.transactions.queueRunBy(client, command)?.read();
    if (request) this.requestBytes += MULTI_BYTES;
    while (request?.next()) this.requestBytes += wireBytesOf(request.args);
  };

  private readonly noteScript = (): void => {
    this.hasRunScript = true;
  };

  private readonly finished = (client: Client): void => {
    if (client !== this.caller) return;
    this.caller = undefined;
    // A script that may cross slots is charged to none.
    const slot = this.hasRunScript ? this.routing.router.scriptSlot : this.slot;
    if (slot < 0 || client.wait?.isUnserved) return;
    const replicatedBytes = (this.streamEnd - this.streamStart) * this.offers.replication.replicaCount;
    const bytesOut = client.isReplaying ? 0 : client.reply.length - this.replyStart + replicatedBytes;
    this.charge(slot, this.requestBytes, bytesOut);
  };

  private readonly answered = ({ request, groups }: Wait<Client>, replyBytes: number): void => {
    if (request) this.charge(slotOf(groups[0].key), wireBytesOf(request.args), replyBytes);
  };

  private readonly delivered = (channel: Slice, bytes: number): void => {
    this.bytesOut[slotOf(channel)] += bytes;
  };

  private charge(slot: number, bytesIn: number, bytesOut: number): void {
    if (this.countsTime) this.micros[slot] += Math.round(this.engine.stats.latestMicros);
    if (!this.countsTraffic) return;
    this.bytesIn[slot] += bytesIn;
    this.bytesOut[slot] += bytesOut;
  }
}
