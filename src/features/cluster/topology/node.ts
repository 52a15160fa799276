import type { Random } from '../../../base/random';
import { type SlotRange, SlotSet } from './slot-set';

export const ID_LENGTH = 40;
export const ID_PATTERN = /^[\da-z]{40}$/;
/** How far above the clients' port the bus's is, unless it is given. */
export const BUS_PORT_OFFSET = 10_000;

/** The bits are those of the bus's packets. */
export enum NodeFlag {
  Primary = 1,
  Replica = 2,
  /** This node has had no answer from it for too long (PFAIL). */
  Suspected = 4,
  /** Most primaries agree that it is gone (FAIL). */
  Failed = 8,
  Unreachable = Suspected | Failed,
  Myself = 16,
  /** Its real ID is not known yet. */
  Handshake = 32,
  NoAddress = 64,
  /** It has to be greeted with MEET, so that it takes this node in. */
  Meet = 128,
  /** It is a primary that should have replicas, and so may be given a spare one. */
  MigrateTo = 256,
  NoFailover = 512,
  Extensions = 1024,
}

export interface NodeAddress {
  readonly ip: string;
  readonly tcpPort: number;
  readonly tlsPort: number;
  readonly busPort: number;
}

export const NO_ADDRESS: NodeAddress = { ip: '', tcpPort: 0, tlsPort: 0, busPort: 0 };

/** For a node or a shard. */
export function newId(random: Random): string {
  return random.secret(ID_LENGTH / 2).toString('hex');
}

/** A member of the cluster, as this node knows it. Times are the bus's, in Unix milliseconds, and 0 is never. */
export class ClusterNode implements NodeAddress {
  /** Empty for this node until it has met another. */
  ip = '';
  hostname = '';
  /** For logs only. */
  humanName = '';
  tcpPort = 0;
  tlsPort = 0;
  busPort = 0;
  configEpoch = 0n;
  /** Of a replica, if it is known. */
  primary: ClusterNode | undefined = undefined;
  readonly replicas: ClusterNode[] = [];
  readonly slots: SlotSet = new SlotSet();
  slotCount = 0;
  /** Kept by the topology until the slots change. */
  ranges: readonly SlotRange[] | undefined = undefined;
  /** As it last reported. */
  replicationOffset = 0;

  /** Of the oldest ping that it has not answered. */
  pingSentAt = 0;
  /** When it last answered this node, or by gossip another. */
  pongAt = 0;
  /** When any packet last came from it. */
  heardAt = 0;

  constructor(
    public id: string,
    public shardId: string,
    public flags: NodeFlag,
  ) {}

  get isPrimary(): boolean {
    return this.has(NodeFlag.Primary);
  }

  get isReplica(): boolean {
    return this.has(NodeFlag.Replica);
  }

  /** Majorities are of the primaries that have slots. */
  get isVoter(): boolean {
    return this.slotCount > 0 && this.isPrimary;
  }

  /** For logs. */
  get label(): string {
    return `${this.id} (${this.humanName})`;
  }

  /** Whether it has any of the flags. */
  has(flags: NodeFlag): boolean {
    return (this.flags & flags) !== 0;
  }

  mark(flags: NodeFlag, isOn: boolean): void {
    this.flags = isOn ? this.flags | flags : this.flags & ~flags;
  }

  /** The port for clients. */
  portFor(isSecure: boolean): number {
    return isSecure ? this.tlsPort : this.tcpPort;
  }

  isAt({ ip, tcpPort, tlsPort, busPort }: NodeAddress): boolean {
    return ip === this.ip && tcpPort === this.tcpPort && tlsPort === this.tlsPort && busPort === this.busPort;
  }
}
