// nodes.conf, in Redis's format: a line for each node, and one of `vars`.
//
//   id ip:port@bus-port,hostname,name=value... flags primary ping-sent pong-received epoch link-state slot...
//
// The port in the address is the TLS port under `tls-cluster`, and a field gives the other.

import type { Random } from '../../../base/random';
import { MAX_PORT } from '../../../engine/settings/setting';
import { HOSTNAME_PATTERN, HUMAN_NAME_PATTERN, IP_PATTERN } from '../settings';
import { SLOT_COUNT } from '../slots';
import { BUS_PORT_OFFSET, ClusterNode, ID_PATTERN, type NodeAddress, NodeFlag, newId } from './node';
import { FLAG_WORDS, lineFor } from './node-lines';
import type { SlotRange } from './slot-set';
import type { Topology } from './topology';

const LEAST_WORDS = 8;

/** Why the file cannot be read, as a phrase. */
export class NodesFileError extends Error {}

interface Mark {
  readonly slot: number;
  readonly isMigrating: boolean;
  readonly otherId: string;
}

interface NodeLine {
  readonly id: string;
  readonly address: NodeAddress;
  readonly hostname: string;
  readonly humanName: string;
  readonly shardId: string | undefined;
  readonly flags: NodeFlag;
  readonly primaryId: string | undefined;
  readonly configEpoch: bigint;
  readonly ranges: readonly SlotRange[];
  readonly marks: readonly Mark[];
}

export function formatNodesFile(
  topology: Topology,
  isSecure: boolean,
  isLinked: (node: ClusterNode) => boolean,
): string {
  let text = '';
  for (const node of topology.nodes.values()) {
    if (node.has(NodeFlag.Handshake)) continue;
    const otherPort = isSecure ? `tcp-port=${node.tcpPort}` : `tls-port=${node.tlsPort}`;
    const name = node.humanName && `,nodename=${node.humanName}`;
    const ports = `${node.portFor(isSecure)}@${node.busPort}`;
    const address = `${node.ip}:${ports},${node.hostname},${otherPort}${name},shard-id=${node.shardId}`;
    text += `${lineFor(topology, node, address, isLinked(node))}\n`;
  }
  return `${text}vars currentEpoch ${topology.currentEpoch} lastVoteEpoch ${topology.lastVoteEpoch}\n`;
}

/** Fills a new topology. A file with no lines leaves it as it is. Throws a `NodesFileError`. */
export function loadNodesFile(topology: Topology, text: string, isSecure: boolean, random: Random): void {
  if (text.includes('\0'))
    throw new NodesFileError('it has zero bytes: it must be saved as UTF-8, not UTF-16');
  const lines = new Map<string, NodeLine>();
  let hasContent = false;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    // `trim` takes off a byte order mark too.
    const words = line.trim().split(/[ \t]+/);
    if (words[0] === '' || words[0].startsWith('#')) continue;
    hasContent = true;
    try {
      if (words[0].toLowerCase() === 'vars') readVariables(topology, words);
      else addLine(lines, readNodeLine(words, isSecure));
    } catch (error) {
      throw error instanceof NodesFileError
        ? new NodesFileError(`line ${index + 1}: ${error.message}`)
        : error;
    }
  }
  if (hasContent) install(topology, [...lines.values()], random);
}

function expect(isRight: unknown, word: string, kind: string): void {
  if (!isRight) throw new NodesFileError(`${JSON.stringify(word.slice(0, 80))} is not ${kind}`);
}

function addLine(lines: Map<string, NodeLine>, line: NodeLine): void {
  if (lines.has(line.id)) throw new NodesFileError(`node ${line.id} has a line already`);
  // The output of CLUSTER NODES may have such a line, whose ID is made up.
  if (!(line.flags & NodeFlag.Handshake)) lines.set(line.id, line);
}

function readVariables(topology: Topology, words: readonly string[]): void {
  if (words.length % 2 === 0) throw new NodesFileError(`${words.at(-1)} has no value`);
  for (let i = 1; i < words.length; i += 2) {
    const name = words[i].toLowerCase();
    if (name === 'currentepoch') topology.seeEpoch(readEpoch(words[i + 1]));
    else if (name === 'lastvoteepoch') topology.lastVoteEpoch = readEpoch(words[i + 1]);
  }
}

function readNodeLine(words: readonly string[], isSecure: boolean): NodeLine {
  if (words.length < LEAST_WORDS)
    throw new NodesFileError(`a node's line needs ${LEAST_WORDS} words, and this has ${words.length}`);
  const [id, place, flags, primaryId, , , epoch, , ...slots] = words;
  const [address, hostname = '', ...pairs] = place.split(',');
  const fields = new Map(pairs.map(readField));
  const [shardId, humanName = ''] = [fields.get('shard-id'), fields.get('nodename')];
  expect(HOSTNAME_PATTERN.test(hostname), hostname, 'a hostname');
  expect(HUMAN_NAME_PATTERN.test(humanName), humanName, "a node's name");
  return {
    id: readId(id),
    address: readAddress(address, fields, isSecure),
    hostname,
    humanName,
    shardId: shardId === undefined ? undefined : readId(shardId),
    flags: flags.split(',').reduce<number>((all, word) => all | readFlag(word), 0),
    primaryId: primaryId === '-' ? undefined : readId(primaryId),
    configEpoch: readEpoch(epoch),
    ranges: slots.filter((word) => !word.startsWith('[')).map(readRange),
    marks: slots.filter((word) => word.startsWith('[')).map(readMark),
  };
}

function readField(pair: string): [name: string, value: string] {
  const [name, ...values] = pair.split('=');
  expect(values.length === 1, pair, 'a field as name=value');
  return [name.toLowerCase(), values[0]];
}

function readAddress(word: string, fields: ReadonlyMap<string, string>, isSecure: boolean): NodeAddress {
  const [isAddress, ip, port, busPort] = /^(.*):(\d+)(?:@(\d+))?$/.exec(word) ?? [];
  expect(isAddress && IP_PATTERN.test(ip), word, 'an address as ip:port@bus-port');
  const [tcpPort, tlsPort] = [fields.get('tcp-port'), fields.get('tls-port')];
  // A file from before Redis 7.2 has neither field.
  const isOld = tcpPort === undefined && tlsPort === undefined;
  return {
    ip,
    tcpPort: readPort(tcpPort ?? (isOld && isSecure ? '0' : port)),
    tlsPort: readPort(tlsPort ?? (isOld && !isSecure ? '0' : port)),
    busPort: readPort(busPort ?? String(Number(port) + BUS_PORT_OFFSET)),
  };
}

function readPort(word: string): number {
  expect(/^\d+$/.test(word) && Number(word) <= MAX_PORT, word, 'a port');
  return Number(word);
}

function readId(word: string): string {
  const id = word.toLowerCase();
  expect(ID_PATTERN.test(id), word, 'an ID of 40 letters and digits');
  return id;
}

function readFlag(word: string): NodeFlag {
  const flag = FLAG_WORDS.get(word.toLowerCase()) ?? 0;
  expect(flag || word.toLowerCase() === 'noflags', word, 'a flag');
  return flag as NodeFlag;
}

function readEpoch(word: string): bigint {
  expect(/^\d{1,20}$/.test(word), word, 'an epoch');
  return BigInt(word);
}

function readRange(word: string): SlotRange {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
  expect(Number(first) <= Number(last) && Number(last) < SLOT_COUNT, word, 'a slot or a range of slots');
  return [Number(first), Number(last)];
}

function readMark(word: string): Mark {
  const [, slot, arrow, otherId] = /^\[(\d+)-([<>])-(\w+)]$/.exec(word) ?? [];
  expect(Number(slot) < SLOT_COUNT, word, 'a migrating or importing slot');
  return { slot: Number(slot), isMigrating: arrow === '>', otherId: readId(otherId) };
}

function findMine(lines: readonly NodeLine[]): NodeLine {
  const own = lines.filter(({ flags }) => flags & NodeFlag.Myself);
  if (own.length !== 1)
    throw new NodesFileError(`one line must have the flag myself, and ${own.length} have`);
  const [{ id, flags, primaryId }] = own;
  const role = flags & (NodeFlag.Primary | NodeFlag.Replica);
  if (role !== (primaryId ? NodeFlag.Replica : NodeFlag.Primary) || primaryId === id)
    throw new NodesFileError(
      'the line with myself must be that of a master, or of the slave of another node',
    );
  return own[0];
}

function placeSlots(topology: Topology, lines: readonly NodeLine[]): void {
  const claims = lines.flatMap(({ id, primaryId, ranges }) =>
    primaryId ? [] : ranges.map((range) => ({ id, range })),
  );
  claims.sort((a, b) => a.range[0] - b.range[0]);
  for (const [index, { id, range }] of claims.entries()) {
    if (index > 0 && range[0] <= claims[index - 1].range[1])
      throw new NodesFileError(`slot ${range[0]} is listed twice`);
    topology.place(...range, topology.nodes.get(id));
  }
}

function install(topology: Topology, lines: readonly NodeLine[], random: Random): void {
  topology.rename(topology.myself, findMine(lines).id);
  const nodeOf = (id: string, shardId?: string): ClusterNode =>
    topology.nodes.get(id) ?? topology.add(new ClusterNode(id, shardId ?? newId(random), NodeFlag.NoAddress));

  for (const { id, shardId, flags, address, hostname, humanName, configEpoch, primaryId } of lines) {
    const node = Object.assign(nodeOf(id, shardId), { flags, hostname, humanName });
    node.shardId = shardId ?? node.shardId;
    // A replica's line shows its primary's epoch.
    node.configEpoch = primaryId ? 0n : configEpoch;
    topology.relocate(node, address);
    topology.seeEpoch(configEpoch);
  }
  placeSlots(topology, lines);
  for (const { id, primaryId, marks } of lines) {
    const node = nodeOf(id);
    if (primaryId) {
      if (primaryId !== id) topology.makeReplica(node, nodeOf(primaryId));
      continue;
    }
    for (const { slot, isMigrating, otherId } of node === topology.myself ? marks : []) {
      (isMigrating ? topology.migratingTo : topology.importingFrom).set(slot, nodeOf(otherId));
    }
  }
}
