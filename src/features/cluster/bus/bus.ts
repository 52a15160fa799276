// One node's part in Redis Cluster's protocol: a state machine that moves only on a packet, a tick or a command.
//
// Each of those is a step. Its parts change the topology and queue packets; then `settle` saves what must be saved,
// and only after that lets the packets go. The rest of the server hears of the changes last.

import { StartupError } from '../../../base/errors';
import { reasonOf } from '../../../engine/shared/failures';
import { type ClusterNode, NodeFlag, newId } from '../topology/node';
import { Save } from '../topology/topology';
import { Blacklist } from './blacklist';
import type { Context, Receiver, Station, Wire } from './context';
import { Election } from './election';
import { Failures } from './failures';
import { Health } from './health';
import { Heartbeats } from './heartbeats';
import { Keeper } from './keeper';
import { type Link, Links } from './links';
import { ManualFailover } from './manual-failover';
import { Membership } from './membership';
import { Messenger } from './messenger';
import { Ownership } from './ownership';
import { type Body, type Header, type Heartbeat, type Packet, PacketFlag, PacketType } from './packet';
import { ReplicaMigration } from './replica-migration';
import { Voting } from './voting';

export class Bus implements Station {
  readonly links: Links;
  readonly blacklist: Blacklist;
  readonly keeper: Keeper;
  readonly membership: Membership;
  readonly failures: Failures;
  readonly ownership: Ownership;
  readonly election: Election;
  readonly manualFailover: ManualFailover;
  /** For DEBUG: packets of this type are not heard. */
  droppedType = -1;
  private readonly messenger: Messenger;
  private readonly heartbeats: Heartbeats;
  private readonly voting: Voting;
  private readonly replicaMigration: ReplicaMigration;
  private readonly health: Health;
  private port = 0;
  private reviewedVersion = -1;
  private isCommitDue = false;
  private hasAnnouncedData = false;

  constructor(readonly context: Context) {
    const links = new Links(context, (link, packet) => this.receive(link, packet));
    const blacklist = new Blacklist(context.medium);
    const messenger = new Messenger(context, links, blacklist);
    this.links = links;
    this.blacklist = blacklist;
    this.messenger = messenger;
    this.keeper = new Keeper(context, links);
    this.membership = new Membership(context, links, blacklist);
    this.heartbeats = new Heartbeats(context, links, messenger);
    this.failures = new Failures(context, messenger);
    this.ownership = new Ownership(context, messenger);
    this.voting = new Voting(context, links, messenger);
    this.election = new Election(context, messenger);
    this.manualFailover = new ManualFailover(context, links, messenger, this.election);
    this.replicaMigration = new ReplicaMigration(context, this.ownership);
    this.health = new Health(context);
  }

  /** Joins in, once the keeper has loaded the topology. */
  async open(): Promise<void> {
    const { medium, store } = this.context;
    this.health.start();
    this.port = await medium.open(this);
    this.describeMyself();
    try {
      this.keeper.save();
    } catch (error) {
      throw new StartupError(`Cannot write ${store?.path}: ${reasonOf(error)}`);
    }
    this.endStep();
  }

  close(): void {
    const { medium, store } = this.context;
    for (const link of this.links.all) this.links.close(link);
    medium.close();
    store?.close();
  }

  accept(wire: Wire): Receiver {
    return this.links.accept(wire);
  }

  tick(): void {
    this.links.tick();
    this.blacklist.tick();
    this.membership.tick();
    this.failures.tick();
    this.heartbeats.tick();
    this.manualFailover.tick();
    if (!this.manualFailover.isAttempting) this.election.tick();
    this.replicaMigration.tick();
    this.announceData();
    this.health.review();
    this.keeper.saveChanges(Save.AtNextTick);
    this.endStep();
  }

  /** Passes a message on to all nodes, or to those of this shard. */
  publish(channel: Buffer, message: Buffer, isSharded: boolean): void {
    const { nodes, myPrimary } = this.context.topology;
    const type = isSharded ? PacketType.ShardPublish : PacketType.Publish;
    const audience = isSharded ? [myPrimary, ...myPrimary.replicas] : nodes.values();
    this.messenger.broadcast(audience, { type, channel, message });
    this.links.flush(this.keeper.mayLeave);
  }

  /** Follows the settings that say where this node is, and what it is called. */
  describeMyself(): void {
    const { topology, config, data } = this.context;
    const { myself } = topology;
    const address = {
      ip: config.get('cluster-announce-ip') || myself.ip,
      tcpPort: config.get('cluster-announce-port') || data.portFor(false),
      tlsPort: config.get('cluster-announce-tls-port') || data.portFor(true),
      busPort: config.get('cluster-announce-bus-port') || this.port,
    };
    topology.relocate(myself, address);
    this.membership.isOwnIpInDoubt = true;
    myself.hostname = config.get('cluster-announce-hostname');
    myself.humanName = config.get('cluster-announce-human-nodename');
    myself.mark(NodeFlag.NoFailover, config.get('cluster-replica-no-failover'));
    this.heartbeats.pingAll();
  }

  /** CLUSTER RESET: this node becomes a primary that has no slots and knows no other. */
  reset(isHard: boolean): void {
    const { topology, random } = this.context;
    const { myself } = topology;
    if (isHard || myself.isReplica) myself.shardId = newId(random);
    topology.makePrimary(myself);
    topology.closeSlots();
    topology.assignAll(myself, undefined);
    for (const node of topology.nodes.values()) if (node !== myself) this.membership.remove(node);
    this.blacklist.clear();
    topology.touch(Save.Now);
    if (!isHard) return;
    topology.rename(myself, newId(random));
    topology.currentEpoch = topology.lastVoteEpoch = myself.configEpoch = 0n;
  }

  /** Ends a step, all but the topology's `commit`. */
  settle(): void {
    const { topology } = this.context;
    this.manualFailover.review();
    if (this.reviewedVersion !== topology.version) this.health.review();
    this.reviewedVersion = topology.version;
    this.keeper.saveChanges(Save.Now);
    if (topology.mustAnnounce) this.messenger.announce(topology.nodes.values());
    topology.mustAnnounce = false;
    this.links.flush(this.keeper.mayLeave);
  }

  private endStep(): void {
    const { topology, data } = this.context;
    this.settle();
    if (this.isCommitDue || !topology.hasNews) return;
    this.isCommitDue = true;
    data.inTurn(() => {
      this.isCommitDue = false;
      topology.commit();
    });
  }

  /** Clients are told of a replica only once it is known to have data. */
  private announceData(): void {
    const { topology, data } = this.context;
    const hasData = topology.myself.isReplica && data.offset > 0;
    topology.mustAnnounce ||= hasData && !this.hasAnnouncedData;
    this.hasAnnouncedData = hasData;
  }

  private receive(link: Link, { header, type, body }: Packet): void {
    if (type === this.droppedType) return;
    const isGreeting = type === PacketType.Ping || type === PacketType.Meet;
    const sender = this.membership.senderOf(link, header, type);
    link.heardAt = this.context.medium.now();
    if (isGreeting && link.isInbound && !link.isClosed)
      this.membership.hearGreeting(link, sender, header, type === PacketType.Meet);
    if (sender) this.hearMember(link, sender, header, body);
    if (isGreeting) this.messenger.heartbeat(link, PacketType.Pong);
    this.endStep();
  }

  private hearMember(link: Link, sender: ClusterNode, header: Header, body: Body | undefined): void {
    const { topology, data } = this.context;
    const isFirstWord = sender.heardAt === 0;
    sender.heardAt = link.heardAt;
    sender.replicationOffset = header.offset;
    sender.mark(NodeFlag.Extensions, (header.packetFlags & PacketFlag.Extensions) !== 0);
    topology.seeEpoch(header.currentEpoch);
    this.manualFailover.hearHeader(sender, header);
    if (isFirstWord) topology.touch(Save.Never);

    switch (body?.type) {
      case PacketType.Ping:
      case PacketType.Meet:
        return this.hearHeartbeat(link, sender, header, body);
      case PacketType.Pong:
        this.hearHeartbeat(link, sender, header, body);
        if (!link.isInbound) this.failures.hearPong(sender);
        // The ping that it answers had no extensions, since it was not known to take them.
        if (isFirstWord) this.messenger.heartbeat(link, PacketType.Pong);
        return;
      case PacketType.Publish:
      case PacketType.ShardPublish:
        return data.deliver(body.channel, body.message, body.type === PacketType.ShardPublish);
      case PacketType.Fail:
        return this.failures.hearFail(sender, body.id);
      case PacketType.Update:
        return this.ownership.hearUpdate(body);
      case PacketType.VoteRequest:
        this.election.hearRequest(header);
        return this.voting.hearRequest(link, sender, header);
      case PacketType.Vote:
        return this.election.hearVote(sender, header);
      case PacketType.FailoverStart:
        return this.manualFailover.hearStart(sender);
    }
  }

  private hearHeartbeat(link: Link, sender: ClusterNode, header: Header, heartbeat: Heartbeat): void {
    sender.mark(NodeFlag.NoFailover, (header.flags & NodeFlag.NoFailover) !== 0);
    this.ownership.hearHeartbeat(link, sender, header);
    for (const entry of heartbeat.gossip) {
      const node = this.membership.hearOf(entry);
      if (node) this.failures.hearGossip(sender, node, entry);
    }
    if (heartbeat.extensions) this.membership.hearExtensions(sender, heartbeat.extensions);
  }
}
