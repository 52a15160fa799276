import type { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import { type KeySpec, lastOf, locate } from '../../../engine/commands/key-specs';
import { Args } from '../../../resp/args';
import type { TransactionsOffer } from '../../offers/transactions';
import { slotOf } from '../slots';

export const NO_SLOT = -1;
export const SEVERAL_SLOTS = -2;

/** Where a command's keys are, unless it has just one at a fixed index: then it is that index. */
enum Keys {
  Unknown = 0,
  None = -1,
  BySpecs = -2,
  ByFunction = -3,
  Queued = -4,
}

function keysOf({ keySpecs, declaration, name }: Command): Keys | number {
  if (name === 'exec') return Keys.Queued;
  const { begin, find } = keySpecs[0] ?? {};
  // Even with a function, as SET has: that only tells how the key is used.
  if (keySpecs.length === 1 && typeof begin === 'number' && find !== 'unknown' && find.last === 0)
    return begin;
  if (declaration.findKeys) return Keys.ByFunction;
  return keySpecs.length === 0 ? Keys.None : Keys.BySpecs;
}

function join(slot: number, other: number): number {
  if (slot === NO_SLOT || slot === other) return other;
  return other === NO_SLOT ? slot : SEVERAL_SLOTS;
}

/** A request with a wrong count of keys has none. */
function slotBySpecs(specs: readonly KeySpec[], args: Args): number {
  let slot = NO_SLOT;
  for (let i = 0; i < specs.length; i++) {
    const { begin, find } = specs[i];
    const start = locate(begin, args);
    if (start === undefined || start >= args.count || find === 'unknown') continue;
    const last = lastOf(find, start, args);
    if (last >= args.count && find.last === 'counted') return NO_SLOT;
    if (last >= args.count) continue;
    for (let at = find.last === 'counted' ? start + 1 : start; at <= last; at += find.step)
      slot = join(slot, slotOf(args.items[at]));
  }
  return slot;
}

/** Finds the slot that a request is about. For all but a few rare commands, it allocates nothing. */
export class RequestSlots {
  /** By the command's id. */
  private readonly keys: Int8Array;
  private readonly queuedWords = new Args();

  constructor(
    commandCount: number,
    private readonly transactions: TransactionsOffer,
  ) {
    this.keys = new Int8Array(commandCount);
  }

  /** A slot, NO_SLOT or SEVERAL_SLOTS. That of EXEC is that of its queue. */
  slotOf(client: Client, command: Command, args: Args): number {
    const keys = this.keys[command.id];
    if (keys > 0) return keys < args.count ? slotOf(args.items[keys]) : NO_SLOT;
    if (keys === Keys.None) return NO_SLOT;
    return keys === Keys.BySpecs
      ? slotBySpecs(command.keySpecs, args)
      : this.slotOfRare(client, command, args);
  }

  /** Visits a request's keys, or those of EXEC's queue. The visitor must not keep them. */
  forEachKey(client: Client, command: Command, args: Args, visit: (key: Slice) => void): void {
    for (const { index } of command.findKeys(args)) visit(args.key(index));
    const request = this.transactions.queueRunBy(client, command)?.read();
    while (request?.next()) this.forEachKey(client, request.command, request.args, visit);
  }

  /** Whether what is routed is a shard channel, or a transaction that names one. */
  isAboutChannels(client: Client, command: Command): boolean {
    const namesChannel = ({ flags, keySpecs }: Command): boolean =>
      (flags & Flag.PubSub) !== 0 && keySpecs.length > 0;
    const queue = this.transactions.queueRunBy(client, command);
    return queue ? queue.some((request) => namesChannel(request.command)) : namesChannel(command);
  }

  private slotOfRare(client: Client, command: Command, args: Args): number {
    let slot = NO_SLOT;
    switch (this.keys[command.id]) {
      case Keys.Queued: {
        const request = this.transactions.queueRunBy(client, command)?.read(this.queuedWords);
        while (request?.next()) slot = join(slot, this.slotOf(client, request.command, request.args));
        return slot;
      }
      case Keys.ByFunction:
        for (const { index } of command.findKeys(args)) slot = join(slot, slotOf(args.key(index)));
        return slot;
      default:
        this.keys[command.id] = keysOf(command);
        return this.slotOf(client, command, args);
    }
  }
}
