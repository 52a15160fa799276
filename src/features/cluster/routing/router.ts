// Decides whether a request is served here, and otherwise tells the client where to go.

import type { Slice } from '../../../base/bytes/slice';
import type { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import { type Guard, RoutingError, Stage } from '../../../engine/dispatch/guards';
import type { Args } from '../../../resp/args';
import type { Member } from '../member';
import { slotOf } from '../slots';
import type { ClusterNode } from '../topology/node';
import type { Topology } from '../topology/topology';
import type { Host } from './host';
import { FOR_CLIENTS, forScript, Refusal, SCRIPT_CROSSES } from './refusals';
import { NO_SLOT, type RequestSlots, SEVERAL_SLOTS } from './request-slots';

export class Router {
  /** The slot that the running script keeps to: NO_SLOT before its first key, and SEVERAL_SLOTS if it need not. */
  scriptSlot: number = SEVERAL_SLOTS;
  private readonly topology: Topology;
  /** Those whose last command was ASKING, or whose transaction came after one. */
  private readonly asking = new Set<Client>();

  constructor(
    private readonly engine: Host,
    private readonly member: Member,
    private readonly slots: RequestSlots,
  ) {
    this.topology = member.topology;
    const { hooks } = this.topology;
    engine.dispatcher.guards.toggle(Stage.Routing, this.guard, true);
    engine.hooks.reset.add((client) => {
      client.readsFromReplicas = false;
      this.setAsking(client, false);
    });
    for (const hook of [hooks.ownersChanged, hooks.stateChanged, hooks.roleChanged])
      hook.add(() => this.redirectBlockedClients());
  }

  setAsking(client: Client, isAsking: boolean): void {
    if (isAsking) this.asking.add(client);
    else this.asking.delete(client);
    this.engine.dispatcher.finished.toggle(this.endAsking, this.asking.size > 0);
  }

  /** `keys` are undefined for a script that may cross slots. */
  beginScript(keys: readonly Slice[] | undefined): void {
    if (!keys) this.scriptSlot = SEVERAL_SLOTS;
    else this.scriptSlot = keys.length > 0 ? slotOf(keys[0]) : NO_SLOT;
  }

  private readonly endAsking = (client: Client): void => {
    if (!client.transaction && client.lastCommand?.name !== 'asking') this.setAsking(client, false);
  };

  private readonly guard: Guard = (client, command, args) => {
    if (client.kind !== 'normal' && client.isReplaying) return;
    const slot = this.slots.slotOf(client, command, args);
    if (slot === NO_SLOT) return;
    if (!this.isSettledHere(slot)) this.check(client, command, args, slot);
    if (client.kind === 'script') this.confine(slot);
  };

  /** By the node's bitmap, which stays in the CPU's cache as the table of owners would not. */
  private isSettledHere(slot: number): boolean {
    const { isUp, myself, migratingTo } = this.topology;
    return isUp && slot >= 0 && myself.slots.has(slot) && (migratingTo.size === 0 || !migratingTo.has(slot));
  }

  private confine(slot: number): void {
    if (this.scriptSlot === NO_SLOT) this.scriptSlot = slot;
    else if (this.scriptSlot !== slot && this.scriptSlot !== SEVERAL_SLOTS) throw SCRIPT_CROSSES;
  }

  private check(client: Client, command: Command, args: Args, slot: number): void {
    const refusal = this.refusalOf(client, command, args, slot);
    if (refusal === undefined) return;
    throw client.kind === 'script' ? forScript(refusal, command) : this.errorFor(client, refusal, slot);
  }

  private refusalOf(client: Client, command: Command, args: Args, slot: number): Refusal | undefined {
    if (slot === SEVERAL_SLOTS) return Refusal.CrossSlot;
    const { owners, isUp, myself, myPrimary, migratingTo, importingFrom } = this.topology;
    const owner = owners[slot];
    if (!owner) return Refusal.Unassigned;
    const isWrite = (command.flagsFor(client, args) & Flag.Write) !== 0;
    const isAboutChannels = this.slots.isAboutChannels(client, command);
    const outage = isUp ? undefined : this.refusalWhileDown(isAboutChannels, isWrite);
    if (outage !== undefined) return outage;

    const isLeaving = owner === myself && migratingTo.has(slot);
    const isArriving = !isLeaving && importingFrom.has(slot);
    if ((isLeaving || isArriving) && command.name === 'migrate') return undefined;
    if (isLeaving || (isArriving && this.isAsking(client, command)))
      return isAboutChannels ? undefined : this.refusalWhileMoving(client, command, args, isLeaving);
    const mayUseReplica = !isWrite && (isAboutChannels || client.caller.readsFromReplicas);
    return owner === myself || (owner === myPrimary && mayUseReplica) ? undefined : Refusal.Moved;
  }

  /** A blocked command that runs again has asked before. */
  private isAsking({ caller }: Client, { flags }: Command): boolean {
    return this.asking.has(caller) || (flags & Flag.Asking) !== 0 || caller.wait !== undefined;
  }

  private refusalWhileDown(isAboutChannels: boolean, isWrite: boolean): Refusal | undefined {
    const { config } = this.engine;
    if (isAboutChannels) return config.get('cluster-allow-pubsubshard-when-down') ? undefined : Refusal.Down;
    if (!config.get('cluster-allow-reads-when-down')) return Refusal.Down;
    return isWrite ? Refusal.DownForWrites : undefined;
  }

  /** A key that is missing at one end of the move may be at the other. */
  private refusalWhileMoving(
    client: Client,
    command: Command,
    args: Args,
    isSource: boolean,
  ): Refusal | undefined {
    const { db } = client;
    let [present, missing] = [0, 0];
    let first: Slice | undefined;
    let hasSeveralKeys = false;
    this.slots.forEachKey(client, command, args, (key) => {
      const entry = db.table.find(key);
      if (entry && !db.keyspace.expiry.isGone(db, entry)) present++;
      else missing++;
      first ??= key.part(0);
      hasSeveralKeys ||= !key.equals(first);
    });
    if (missing === 0) return undefined;
    if (isSource) return present > 0 ? Refusal.Split : Refusal.Ask;
    return hasSeveralKeys ? Refusal.Split : undefined;
  }

  private errorFor(client: Client, refusal: Refusal, slot: number): ReplyError {
    if (refusal !== Refusal.Ask && refusal !== Refusal.Moved) return FOR_CLIENTS[refusal];
    const { owners, migratingTo } = this.topology;
    const [word, node] = refusal === Refusal.Ask ? ['ASK', migratingTo.get(slot)] : ['MOVED', owners[slot]];
    const { host, port } = this.member.endpointOf(node as ClusterNode, client);
    return new RoutingError(`${word} ${slot} ${host}:${port}`);
  }

  /** No write would come here to serve them. */
  private redirectBlockedClients(): void {
    const { blocking, dispatcher } = this.engine;
    for (const wait of blocking.waits) {
      const { client, request, groups } = wait;
      if (!request) continue;
      const slot = slotOf(groups[0].key);
      const refusal = this.refusalOfWait(
        slot,
        client.readsFromReplicas && !(request.command.flags & Flag.Write),
      );
      if (refusal !== undefined)
        blocking.answer(wait, () => dispatcher.replyWithError(client, this.errorFor(client, refusal, slot)));
    }
  }

  private refusalOfWait(slot: number, mayUseReplica: boolean): Refusal | undefined {
    const { isUp, owners, myself, myPrimary, importingFrom } = this.topology;
    if (!isUp) return Refusal.Down;
    if (owners[slot] === (mayUseReplica ? myPrimary : myself) || importingFrom.has(slot)) return undefined;
    return owners[slot] ? Refusal.Moved : Refusal.Unassigned;
  }
}
