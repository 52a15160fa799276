// The packets of the cluster bus, version 1. Numbers are big-endian, and text is padded with zeros.

import { ID_LENGTH, type NodeFlag } from '../topology/node';
import { SLOT_SET_BYTES, type SlotSet } from '../topology/slot-set';

export const SIGNATURE = 'RCmb';
export const VERSION = 1;
export const IP_BYTES = 46;
export const EPOCH_BYTES = 8;

/** Offsets in the header that every packet has. */
export enum At {
  Length = 4,
  Version = 8,
  MainPort = 10,
  Type = 12,
  GossipCount = 14,
  CurrentEpoch = 16,
  ConfigEpoch = 24,
  Offset = 32,
  Sender = 40,
  Slots = 80,
  Primary = 2128,
  Ip = 2168,
  ExtensionCount = 2214,
  OtherPort = 2246,
  BusPort = 2248,
  NodeFlags = 2250,
  IsDown = 2252,
  PacketFlags = 2253,
  Body = 2256,
}

/** Offsets in an entry of gossip. */
export enum InGossip {
  PingSent = 40,
  Pong = 44,
  Ip = 48,
  MainPort = 94,
  BusPort = 96,
  NodeFlags = 98,
  OtherPort = 100,
  End = 104,
}

/** Offsets in an extension, whose whole length is a multiple of 8. */
export enum InExtension {
  Type = 4,
  Data = 8,
}

export enum ExtensionType {
  Hostname,
  HumanName,
  ForgottenNode,
  ShardId,
  Secret,
}

/** A message's body starts with the lengths of its channel and of itself. */
export const LENGTHS_BYTES = 8;
export const UPDATE_BYTES: number = EPOCH_BYTES + ID_LENGTH + SLOT_SET_BYTES;

export enum PacketType {
  Ping,
  Pong,
  Meet,
  Fail,
  Publish,
  VoteRequest,
  Vote,
  Update,
  FailoverStart,
  Module,
  ShardPublish,
}

/** By type, as CLUSTER INFO shows them. */
export const PACKET_NAMES: readonly string[] =
  'ping pong meet fail publish auth-req auth-ack update mfstart module publishshard'.split(' ');

export enum PacketFlag {
  None = 0,
  /** The sender has stopped its writes for a manual failover, at the offset given. */
  Paused = 1,
  /** The vote is asked for although the primary works. */
  Forced = 2,
  /** The sender can read extensions. */
  Extensions = 4,
}

/** A node, as a header or gossip describes it. */
export interface Description {
  readonly id: string;
  readonly flags: NodeFlag;
  /** In a header it is empty, unless one is announced. */
  readonly ip: string;
  /** The clients' TLS port under `tls-cluster`, and otherwise the plain one. */
  readonly mainPort: number;
  readonly otherPort: number;
  readonly busPort: number;
}

/** A replica gives its primary's slots and `configEpoch`. */
export interface Header extends Description {
  readonly currentEpoch: bigint;
  readonly configEpoch: bigint;
  readonly offset: number;
  readonly slots: SlotSet;
  readonly primaryId: string | undefined;
  readonly isUp: boolean;
  readonly packetFlags: PacketFlag;
}

/** Its times are in whole seconds on the wire. */
export interface Gossip extends Description {
  readonly pingSentAt: number;
  readonly pongAt: number;
}

export interface Extensions {
  hostname: string;
  humanName: string;
  shardId: string | undefined;
  secret: string | undefined;
  readonly forgotten: { readonly id: string; readonly seconds: number }[];
}

export interface Heartbeat {
  readonly type: PacketType.Ping | PacketType.Pong | PacketType.Meet;
  readonly gossip: readonly Gossip[];
  readonly extensions: Extensions | undefined;
}

/** A primary's slots, for a node whose view of them is out of date. */
export interface Update {
  readonly type: PacketType.Update;
  readonly id: string;
  readonly configEpoch: bigint;
  readonly slots: SlotSet;
}

export interface Message {
  readonly type: PacketType.Publish | PacketType.ShardPublish;
  readonly channel: Buffer;
  readonly message: Buffer;
}

export type Body =
  | Heartbeat
  | Update
  | Message
  | { readonly type: PacketType.Fail; readonly id: string }
  | { readonly type: PacketType.VoteRequest | PacketType.Vote | PacketType.FailoverStart };

/** Its slots and messages are views of the bytes that were read. */
export interface Packet {
  readonly header: Header;
  readonly type: number;
  /** Missing for a module's message, and for a type of a later release. */
  readonly body: Body | undefined;
}

/** Why a packet cannot be read, as a phrase. */
export class MalformedPacket extends Error {}
