/** The bits are those of the bus's packets. */
export enum NodeFlag {
  Primary = 1,
  Replica = 2,
  /** This node has had no answer from it for too long (PFAIL). */
  Suspected = 4,
  /** Most primaries agree that it is gone (FAIL). */
  Failed = 8,
  Myself = 16,
  /** Its real ID is not known yet. */
  Handshake = 32,
  NoAddress = 64,
  /** It has to be greeted with MEET, so that it takes this node in. */
  Meet = 128,
  /** It is a primary that has had replicas, and so may be given a spare one. */
  MigrateTo = 256,
  NoFailover = 512,
  Extensions = 1024,
}

/** A member of the cluster, as this node knows it. */
export class ClusterNode {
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
  slotCount = 0;
  /** As it last reported. */
  replicationOffset = 0;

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
}
