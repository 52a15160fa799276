// Questions about values. For a legacy path, each command has its own answers to what is missing.

import { ReplyError } from '../../../base/errors';
import { stringOf } from '../path/operand';
import type { Document } from '../stored/document';
import { areEqual } from '../stored/equality';
import type { JsonNode } from '../stored/node';
import type { Work } from '../work';
import { kindName, NO_SUCH_DOCUMENT, noSuchPath, wrongKind } from './errors';
import { measure, replyChildren, replyEach } from './replies';
import { handler, type PathWord, type Request, unlessMalformed } from './request';

const UNKNOWN_SUBCOMMAND = new ReplyError('ERR unknown subcommand - try `JSON.DEBUG HELP`');
const DEBUG_HELP = ['MEMORY <key> [path] - reports memory usage', 'HELP                - this message'];

function firstMatch(
  request: Request,
  document: Document,
  path: PathWord,
  shownAs = path.asJsonPath,
): JsonNode {
  const [node] = request.select(document, path);
  if (!node) throw noSuchPath(shownAs);
  return node;
}

function firstMatchIfAny(
  request: Request,
  document: Document | undefined,
  path: PathWord,
): JsonNode | undefined {
  return document && unlessMalformed(() => request.select(document, path))?.[0];
}

/** For a JSONPath. `measureOne` gives undefined for a value that the command does not apply to. */
function replyIntegers(
  request: Request,
  document: Document | undefined,
  path: PathWord,
  measureOne: (node: JsonNode) => number | undefined,
): void {
  if (!document) throw NO_SUCH_DOCUMENT;
  const { reply, work } = request;
  const answers = request.select(document, path).map((node) => {
    work.visit(node);
    return measureOne(node);
  });
  replyEach(reply, answers, (answer) => reply.integer(answer));
}

export const type = handler(2, (request) => {
  const { reply } = request;
  const path = request.path(2);
  const document = request.read();
  if (reply.protocol === 3) reply.array(1);
  if (document && !path.isLegacy)
    return replyEach(reply, request.select(document, path), (node) => reply.text(kindName(node)));
  const node = firstMatchIfAny(request, document, path);
  if (node) reply.text(kindName(node));
  else reply.nil();
});

export const strlen = handler(2, (request) => {
  const path = request.path(2);
  const document = request.read();
  if (!path.isLegacy)
    return replyIntegers(request, document, path, (node) => stringOf(node, request.work)?.length);
  if (!document) return request.reply.nil();
  const node = firstMatch(request, document, path);
  if (!node.isString) throw wrongKind('string', kindName(node));
  request.reply.integer(node.string.length);
});

export const arrlen = handler(2, (request) => {
  const path = request.path(2);
  const document = request.read();
  if (!path.isLegacy)
    return replyIntegers(request, document, path, (node) => (node.isArray ? node.size : undefined));
  if (!document) return request.reply.nil();
  const node = firstMatch(request, document, path, path.text);
  if (!node.isArray) throw noSuchPath(path.text, 'not an array');
  request.reply.integer(node.size);
});

export const objlen = handler(2, (request) => {
  const path = request.path(2);
  const document = request.read();
  if (!path.isLegacy) {
    if (!document) throw noSuchPath(path.text, 'not an object');
    return replyIntegers(request, document, path, (node) => (node.isObject ? node.size : undefined));
  }
  const node = firstMatchIfAny(request, document, path);
  if (!node) return request.reply.nil();
  if (!node.isObject) throw wrongKind('object', kindName(node));
  request.reply.integer(node.size);
});

export const objkeys = handler(2, (request) => {
  const { reply } = request;
  const path = request.path(2);
  const document = request.read();
  const replyNames = (node: JsonNode | undefined): void => {
    if (!node?.isObject) return reply.nil();
    reply.array(node.size);
    replyChildren(request, node);
  };
  if (!path.isLegacy) {
    if (!document) throw NO_SUCH_DOCUMENT;
    return replyEach(reply, request.select(document, path), replyNames);
  }
  const node = firstMatchIfAny(request, document, path);
  if (node && !node.isObject) throw noSuchPath(path.asJsonPath, 'not an object');
  replyNames(node);
});

/** A `stop` of 0 is the end. A `start` past the end is the last element. */
function indexIn(array: JsonNode, wanted: JsonNode, start: number, stop: number, work: Work): number {
  const { size } = array;
  const from = Math.max(0, start < 0 ? size + start : Math.min(start, size - 1));
  const to = stop > 0 ? stop : size + stop;
  for (let element = array.at(from); element && element.position < to; element = element.next()) {
    work.visit(element);
    if (areEqual(element, wanted, 'by kind', work)) return element.position;
  }
  return -1;
}

export const arrindex = handler(4, (request) => {
  const { args, work } = request;
  const path = request.path(2);
  const [start, stop] = [4, 5].map((index) => (index < args.count ? request.integer(index) : 0));
  if (args.count > 6) throw request.wrongArity();
  const wanted = request.operand(3);
  const document = request.read();
  if (!document) throw noSuchPath(path.text);
  const search = (node: JsonNode): number => indexIn(node, wanted, start, stop, work);
  if (!path.isLegacy)
    return replyIntegers(request, document, path, (node) => (node.isArray ? search(node) : undefined));
  const node = firstMatch(request, document, path);
  if (!node.isArray) throw wrongKind('array', kindName(node));
  request.reply.integer(search(node));
});

export const debug = handler(2, (request) => {
  const { args, db, reply } = request;
  if (args.is(1, 'HELP')) return reply.texts(DEBUG_HELP);
  if (!args.is(1, 'MEMORY')) throw UNKNOWN_SUBCOMMAND;
  const path = request.path(3);
  const document = request.open(db.readAny(request.word(2)));
  if (!document) return path.isLegacy ? reply.integer(0) : reply.array(0);
  const bytesOf = (node: JsonNode): number => measure(request, (sink) => node.writeTo(sink));
  if (path.isLegacy) reply.integer(bytesOf(firstMatch(request, document, path)));
  else replyIntegers(request, document, path, bytesOf);
});
