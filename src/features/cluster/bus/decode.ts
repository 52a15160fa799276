// Whatever a packet says may end in nodes.conf or in a reply, so every ID and name is checked here.

import { HOSTNAME_PATTERN, HUMAN_NAME_PATTERN, IP_PATTERN } from '../settings';
import { ID_LENGTH, ID_PATTERN } from '../topology/node';
import { SLOT_SET_BYTES, SlotSet } from '../topology/slot-set';
import {
  At,
  type Body,
  EPOCH_BYTES,
  type Extensions,
  ExtensionType,
  type Gossip,
  type Header,
  type Heartbeat,
  InExtension,
  InGossip,
  IP_BYTES,
  LENGTHS_BYTES,
  MalformedPacket,
  type Message,
  type Packet,
  PacketType,
  UPDATE_BYTES,
  VERSION,
} from './packet';

/** A time to live beyond this means for ever. */
const MAX_SECONDS = 2 ** 32;

/** The bytes must be one whole packet, with a whole header. Throws a `MalformedPacket`. */
export function decodePacket(bytes: Buffer): Packet {
  ensure(bytes.readUInt16BE(At.Version) === VERSION, 'it is of another version of the protocol');
  const type = bytes.readUInt16BE(At.Type);
  return { header: readHeader(bytes), type, body: readBody(bytes, type) };
}

function ensure(isRight: boolean, fault: string): void {
  if (!isRight) throw new MalformedPacket(fault);
}

function ensureEnd(bytes: Buffer, end: number): void {
  ensure(bytes.length === end, 'its length does not fit its content');
}

function readId(bytes: Buffer, at: number): string {
  const id = bytes.toString('latin1', at, at + ID_LENGTH);
  ensure(ID_PATTERN.test(id), 'it has a bad ID');
  return id;
}

/** Up to the first zero, or else to `end`. */
function readText(bytes: Buffer, at: number, end: number): string {
  let zeroAt = at;
  while (zeroAt < end && bytes[zeroAt] !== 0) zeroAt++;
  return bytes.toString('utf8', at, zeroAt);
}

function readIp(bytes: Buffer, at: number): string {
  const ip = readText(bytes, at, at + IP_BYTES - 1);
  ensure(IP_PATTERN.test(ip), 'it has a bad address');
  return ip;
}

function readSlots(bytes: Buffer, at: number): SlotSet {
  return new SlotSet(bytes.subarray(at, at + SLOT_SET_BYTES));
}

function readHeader(bytes: Buffer): Header {
  return {
    id: readId(bytes, At.Sender),
    flags: bytes.readUInt16BE(At.NodeFlags),
    ip: readIp(bytes, At.Ip),
    mainPort: bytes.readUInt16BE(At.MainPort),
    otherPort: bytes.readUInt16BE(At.OtherPort),
    busPort: bytes.readUInt16BE(At.BusPort),
    currentEpoch: bytes.readBigUInt64BE(At.CurrentEpoch),
    configEpoch: bytes.readBigUInt64BE(At.ConfigEpoch),
    offset: Math.min(Number(bytes.readBigUInt64BE(At.Offset)), Number.MAX_SAFE_INTEGER),
    slots: readSlots(bytes, At.Slots),
    primaryId: bytes[At.Primary] === 0 ? undefined : readId(bytes, At.Primary),
    isUp: bytes[At.IsDown] === 0,
    packetFlags: bytes[At.PacketFlags],
  };
}

function readBody(bytes: Buffer, type: PacketType): Body | undefined {
  switch (type) {
    case PacketType.Ping:
    case PacketType.Pong:
    case PacketType.Meet:
      return readHeartbeat(bytes, type);
    case PacketType.Publish:
    case PacketType.ShardPublish:
      return readMessage(bytes, type);
    case PacketType.Fail:
      ensureEnd(bytes, At.Body + ID_LENGTH);
      return { type, id: readId(bytes, At.Body) };
    case PacketType.Update:
      ensureEnd(bytes, At.Body + UPDATE_BYTES);
      return {
        type,
        configEpoch: bytes.readBigUInt64BE(At.Body),
        id: readId(bytes, At.Body + EPOCH_BYTES),
        slots: readSlots(bytes, At.Body + EPOCH_BYTES + ID_LENGTH),
      };
    case PacketType.VoteRequest:
    case PacketType.Vote:
    case PacketType.FailoverStart:
      ensureEnd(bytes, At.Body);
      return { type };
    default:
      return undefined;
  }
}

function readMessage(bytes: Buffer, type: Message['type']): Message {
  const channelAt = At.Body + LENGTHS_BYTES;
  ensure(bytes.length >= channelAt, 'its message is cut short');
  const messageAt = channelAt + bytes.readUInt32BE(At.Body);
  ensureEnd(bytes, messageAt + bytes.readUInt32BE(At.Body + Uint32Array.BYTES_PER_ELEMENT));
  return { type, channel: bytes.subarray(channelAt, messageAt), message: bytes.subarray(messageAt) };
}

function readHeartbeat(bytes: Buffer, type: Heartbeat['type']): Heartbeat {
  const gossipEnd = At.Body + bytes.readUInt16BE(At.GossipCount) * InGossip.End;
  ensure(gossipEnd <= bytes.length, 'its gossip is cut short');
  const gossip: Gossip[] = [];
  for (let at: number = At.Body; at < gossipEnd; at += InGossip.End) gossip.push(readGossip(bytes, at));
  return { type, gossip, extensions: readExtensions(bytes, gossipEnd) };
}

function readGossip(bytes: Buffer, at: number): Gossip {
  return {
    id: readId(bytes, at),
    flags: bytes.readUInt16BE(at + InGossip.NodeFlags),
    ip: readIp(bytes, at + InGossip.Ip),
    mainPort: bytes.readUInt16BE(at + InGossip.MainPort),
    otherPort: bytes.readUInt16BE(at + InGossip.OtherPort),
    busPort: bytes.readUInt16BE(at + InGossip.BusPort),
    pingSentAt: bytes.readUInt32BE(at + InGossip.PingSent) * 1000,
    pongAt: bytes.readUInt32BE(at + InGossip.Pong) * 1000,
  };
}

function readExtensions(bytes: Buffer, start: number): Extensions | undefined {
  const count = bytes.readUInt16BE(At.ExtensionCount);
  const all: Extensions = {
    hostname: '',
    humanName: '',
    shardId: undefined,
    secret: undefined,
    forgotten: [],
  };
  let at = start;
  for (let i = 0; i < count; i++) {
    const length = at + InExtension.Data <= bytes.length ? bytes.readUInt32BE(at) : 0;
    ensure(length > 0 && length % InExtension.Data === 0, 'an extension has a bad length');
    ensure(at + length <= bytes.length, 'an extension is cut short');
    const data = bytes.subarray(at + InExtension.Data, at + length);
    readExtension(all, bytes.readUInt16BE(at + InExtension.Type), data);
    at += length;
  }
  ensureEnd(bytes, at);
  return count > 0 ? all : undefined;
}

/** Another release may allow more in a name, and Valkey has an address where Redis has the secret: such are left out. */
function readExtension(all: Extensions, type: ExtensionType, data: Buffer): void {
  const textLike = (pattern: RegExp): string | undefined => pattern.exec(readText(data, 0, data.length))?.[0];
  if (type === ExtensionType.Hostname) all.hostname = textLike(HOSTNAME_PATTERN) ?? '';
  else if (type === ExtensionType.HumanName) all.humanName = textLike(HUMAN_NAME_PATTERN) ?? '';
  else if (type === ExtensionType.Secret) all.secret = textLike(ID_PATTERN);
  else if (type === ExtensionType.ShardId) all.shardId = readId(data, 0);
  else if (type === ExtensionType.ForgottenNode) {
    ensureEnd(data, ID_LENGTH + BigUint64Array.BYTES_PER_ELEMENT);
    const seconds = Math.min(Number(data.readBigUInt64BE(ID_LENGTH)), MAX_SECONDS);
    all.forgotten.push({ id: readId(data, 0), seconds });
  }
}
