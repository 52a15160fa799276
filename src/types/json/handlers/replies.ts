import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { MAX_REPLY_BYTES, Marker, REPLY_TOO_LARGE, type ReplyWriter } from '../../../resp/writer';
import { type JsonNode, Kind } from '../stored/node';
import { Indenter, type Style } from '../text/indenter';
import type { Numeric } from '../text/numbers';
import { contentOf, type Sink, write } from '../text/strings';
import type { Work } from '../work';
import type { Request } from './request';

export const WRONG_FORMAT: ReplyError = new ReplyError('ERR wrong reply format');
export const FORMAT_NEEDS_RESP3: ReplyError = new ReplyError('ERR FORMAT argument is not supported on RESP2');

/** Values as RESP3's own types: at every depth, or only numbers, booleans and null at the top. */
export type Expansion = 'EXPAND' | 'EXPAND1';

const CRLF = Slice.of('\r\n');

class Counter implements Sink {
  length = 0;

  constructor(private readonly work: Work) {}

  raw(_block: Block, _start: number, length: number): void {
    this.work.spend(1);
    this.length += length;
    if (this.length > MAX_REPLY_BYTES) throw REPLY_TOO_LARGE;
  }
}

export function measure({ work }: Request, produce: (sink: Sink) => void): number {
  const counter = new Counter(work);
  produce(counter);
  return counter.length;
}

/** A bulk string, which is produced twice: to learn its length, and then straight into the reply. */
export function replyText(request: Request, produce: (sink: Sink) => void, style?: Style): void {
  const { reply } = request;
  const styled = style ? (sink: Sink) => produce(new Indenter(sink, style)) : produce;
  const length = measure(request, styled);
  reply.header(Marker.Bulk, length);
  reply.reserve(length + CRLF.length);
  styled(reply);
  write(reply, CRLF);
}

export function replyJson(request: Request, node: JsonNode, style?: Style): void {
  if (style || node.isLarge) replyText(request, (sink) => node.writeTo(sink), style);
  else request.reply.bulkAt(node.block, node.start, node.end - node.start);
}

export function replyNumeric(reply: ReplyWriter, value: Numeric): void {
  if (typeof value === 'bigint') reply.integer(value);
  else reply.double(value);
}

/** For a JSONPath: an answer about each match, or nil for one that the command does not apply to. */
export function replyEach<Match>(
  reply: ReplyWriter,
  matches: readonly (Match | undefined)[],
  answer: (match: Match) => void,
): void {
  reply.array(matches.length);
  for (const match of matches) {
    if (match === undefined) reply.nil();
    else answer(match);
  }
}

export function replyExpanded(request: Request, node: JsonNode, expansion: Expansion, style?: Style): void {
  const { reply } = request;
  const { kind } = node;
  if (kind === Kind.Null) reply.nil();
  else if (kind === Kind.Boolean) reply.boolean(node.boolean);
  else if (node.isNumber) replyNumeric(reply, node.numeric);
  else if (expansion === 'EXPAND1') replyJson(request, node, style);
  else if (kind === Kind.String) reply.bulk(node.string);
  else {
    reply[node.isObject ? 'map' : 'array'](node.size);
    replyChildren(request, node, (child) => replyExpanded(request, child, expansion));
  }
}

/** JSON.RESP's form, in which an array or an object starts with its bracket. */
export function replyResp(request: Request, node: JsonNode): void {
  const { reply } = request;
  if (node.kind === Kind.Boolean) return reply.simple(String(node.boolean));
  if (!node.isContainer) return replyExpanded(request, node, 'EXPAND');
  reply.array(1 + (node.isObject ? 2 : 1) * node.size);
  reply.simple(node.isObject ? '{' : '[');
  replyChildren(request, node, (child) => replyResp(request, child));
}

/** Each member comes after its name. */
export function replyChildren(
  { reply, work }: Request,
  node: JsonNode,
  answer?: (child: JsonNode) => void,
): void {
  for (let child = node.first(); child; child = child.next()) {
    work.visit(child);
    if (node.isObject) reply.bulk(contentOf(child.nameText));
    answer?.(child);
  }
}
