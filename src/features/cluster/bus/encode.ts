import { ID_LENGTH } from '../topology/node';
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
  PacketType,
  SIGNATURE,
  UPDATE_BYTES,
  VERSION,
} from './packet';

const ALIGNMENT = 8;

export function encodePacket(header: Header, body: Body): Buffer {
  const packet = withBody(body);
  packet.write(SIGNATURE, 'latin1');
  packet.writeUInt32BE(packet.length, At.Length);
  packet.writeUInt16BE(VERSION, At.Version);
  packet.writeUInt16BE(header.mainPort, At.MainPort);
  packet.writeUInt16BE(body.type, At.Type);
  packet.writeBigUInt64BE(epochOnWire(header.currentEpoch), At.CurrentEpoch);
  packet.writeBigUInt64BE(epochOnWire(header.configEpoch), At.ConfigEpoch);
  packet.writeBigUInt64BE(BigInt(header.offset), At.Offset);
  packet.write(header.id, At.Sender, 'latin1');
  packet.set(header.slots.bytes, At.Slots);
  packet.write(header.primaryId ?? '', At.Primary, 'latin1');
  packet.write(header.ip, At.Ip, IP_BYTES - 1, 'latin1');
  packet.writeUInt16BE(header.otherPort, At.OtherPort);
  packet.writeUInt16BE(header.busPort, At.BusPort);
  packet.writeUInt16BE(header.flags, At.NodeFlags);
  packet[At.IsDown] = Number(!header.isUp);
  packet[At.PacketFlags] = header.packetFlags;
  return packet;
}

/** Only a peer that claims the last epoch there is can make one wrap around. */
function epochOnWire(epoch: bigint): bigint {
  return BigInt.asUintN(64, epoch);
}

function allocate(bodyBytes: number): Buffer {
  // From Node's pool, which `alloc` does not use.
  return Buffer.allocUnsafe(At.Body + bodyBytes).fill(0);
}

function withBody(body: Body): Buffer {
  switch (body.type) {
    case PacketType.Ping:
    case PacketType.Pong:
    case PacketType.Meet:
      return withHeartbeat(body);
    case PacketType.Fail: {
      const packet = allocate(ID_LENGTH);
      packet.write(body.id, At.Body, 'latin1');
      return packet;
    }
    case PacketType.Update: {
      const packet = allocate(UPDATE_BYTES);
      packet.writeBigUInt64BE(epochOnWire(body.configEpoch), At.Body);
      packet.write(body.id, At.Body + EPOCH_BYTES, 'latin1');
      packet.set(body.slots.bytes, At.Body + EPOCH_BYTES + ID_LENGTH);
      return packet;
    }
    case PacketType.Publish:
    case PacketType.ShardPublish: {
      const { channel, message } = body;
      const packet = allocate(LENGTHS_BYTES + channel.length + message.length);
      const at = packet.writeUInt32BE(message.length, packet.writeUInt32BE(channel.length, At.Body));
      packet.set(channel, at);
      packet.set(message, at + channel.length);
      return packet;
    }
    default:
      return allocate(0);
  }
}

function withHeartbeat({ gossip, extensions }: Heartbeat): Buffer {
  const parts = extensions ? listExtensions(extensions) : [];
  const sizeOf = (data: Buffer): number => InExtension.Data + Math.ceil(data.length / ALIGNMENT) * ALIGNMENT;
  const packet = allocate(parts.reduce((sum, [, data]) => sum + sizeOf(data), gossip.length * InGossip.End));
  packet.writeUInt16BE(gossip.length, At.GossipCount);
  packet.writeUInt16BE(parts.length, At.ExtensionCount);
  let at: number = At.Body;
  for (const entry of gossip) {
    writeGossip(packet, at, entry);
    at += InGossip.End;
  }
  for (const [type, data] of parts) {
    packet.writeUInt32BE(sizeOf(data), at);
    packet.writeUInt16BE(type, at + InExtension.Type);
    packet.set(data, at + InExtension.Data);
    at += sizeOf(data);
  }
  return packet;
}

function writeGossip(packet: Buffer, at: number, entry: Gossip): void {
  packet.write(entry.id, at, 'latin1');
  packet.writeUInt32BE((entry.pingSentAt / 1000) >>> 0, at + InGossip.PingSent);
  packet.writeUInt32BE((entry.pongAt / 1000) >>> 0, at + InGossip.Pong);
  packet.write(entry.ip, at + InGossip.Ip, IP_BYTES - 1, 'latin1');
  packet.writeUInt16BE(entry.mainPort, at + InGossip.MainPort);
  packet.writeUInt16BE(entry.busPort, at + InGossip.BusPort);
  packet.writeUInt16BE(entry.flags, at + InGossip.NodeFlags);
  packet.writeUInt16BE(entry.otherPort, at + InGossip.OtherPort);
}

function listExtensions(extensions: Extensions): [ExtensionType, Buffer][] {
  const { hostname, humanName, forgotten, shardId, secret } = extensions;
  const parts: [ExtensionType, Buffer][] = [];
  if (hostname) parts.push([ExtensionType.Hostname, Buffer.from(`${hostname}\0`)]);
  if (humanName) parts.push([ExtensionType.HumanName, Buffer.from(`${humanName}\0`)]);
  for (const { id, seconds } of forgotten) {
    const data = Buffer.alloc(ID_LENGTH + BigUint64Array.BYTES_PER_ELEMENT, id);
    data.writeBigUInt64BE(BigInt(seconds), ID_LENGTH);
    parts.push([ExtensionType.ForgottenNode, data]);
  }
  if (shardId) parts.push([ExtensionType.ShardId, Buffer.from(shardId)]);
  if (secret) parts.push([ExtensionType.Secret, Buffer.from(secret)]);
  return parts;
}
