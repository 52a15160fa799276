import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Document } from '../stored/document';
import type { JsonNode } from '../stored/node';
import { writeList } from '../stored/writing';
import type { Style } from '../text/indenter';
import { ensureUtf8, quoted, type Sink, write } from '../text/strings';
import { DOCUMENT } from '../type';
import { noSuchPath } from './errors';
import {
  type Expansion,
  FORMAT_NEEDS_RESP3,
  replyEach,
  replyExpanded,
  replyJson,
  replyResp,
  replyText,
  WRONG_FORMAT,
} from './replies';
import { handler, LEGACY_ROOT, type PathWord, type Request, unlessMalformed } from './request';

const MAX_LAYOUT_BYTES = 4096;
const LAYOUT_TOO_LONG = new ReplyError(
  `ERR INDENT, NEWLINE and SPACE take at most ${MAX_LAYOUT_BYTES} bytes`,
);
const PLAIN: Style = { indent: Slice.empty(), newline: Slice.empty(), space: Slice.empty() };

interface GetOptions {
  readonly paths: PathWord[];
  style: Style | undefined;
  expansion: Expansion | undefined;
}

function layoutWord(request: Request, index: number): Slice {
  const word = request.word(index);
  if (word.length > MAX_LAYOUT_BYTES) throw LAYOUT_TOO_LONG;
  ensureUtf8(word);
  return word;
}

function readGetOptions(request: Request): GetOptions {
  const { args, reply } = request;
  const options: GetOptions = { paths: [], style: undefined, expansion: undefined };
  for (let i = 2; i < args.count; i++) {
    if (args.is(i, 'INDENT'))
      options.style = { ...(options.style ?? PLAIN), indent: layoutWord(request, ++i) };
    else if (args.is(i, 'NEWLINE'))
      options.style = { ...(options.style ?? PLAIN), newline: layoutWord(request, ++i) };
    else if (args.is(i, 'SPACE'))
      options.style = { ...(options.style ?? PLAIN), space: layoutWord(request, ++i) };
    else if (args.is(i, 'FORMAT')) {
      if (reply.protocol === 2 && options.paths.length === 0) throw FORMAT_NEEDS_RESP3;
      const format = request.word(++i).toString();
      if (format !== 'STRING' && format !== 'EXPAND' && format !== 'EXPAND1') throw WRONG_FORMAT;
      options.expansion = format === 'STRING' || reply.protocol === 2 ? undefined : format;
    } else if (!args.is(i, 'NOESCAPE')) options.paths.push(request.path(i));
  }
  if (options.paths.length === 0) options.paths.push(LEGACY_ROOT);
  return options;
}

/** A legacy path must have a match, and gets only its first. */
function replyMatches(request: Request, path: PathWord, nodes: readonly JsonNode[], style?: Style): void {
  if (!path.isLegacy) replyText(request, (sink) => writeList(sink, nodes), style);
  else if (nodes.length > 0) replyJson(request, nodes[0], style);
  else throw noSuchPath(path.asJsonPath);
}

/** An object with a member for each path. As in Redis, one that is not well formed is left out. */
function replyByPath(request: Request, document: Document, { paths, style }: GetOptions): void {
  const areLegacy = paths.every((path) => path.isLegacy);
  const distinct = new Map(paths.map((path) => [path.text, path]));
  // Each path is evaluated for each pass, so that the matches of only one are held at a time.
  const produce = (sink: Sink): void => {
    let separator = '{';
    for (const [text, path] of distinct) {
      const nodes = unlessMalformed(() => request.selectOrCompute(document, path));
      if (!nodes) continue;
      if (areLegacy && nodes.length === 0) throw noSuchPath(text);
      write(sink, Slice.of(`${separator}${quoted(text)}:`));
      if (areLegacy) nodes[0].writeTo(sink);
      else writeList(sink, nodes);
      separator = ',';
    }
    write(sink, Slice.of(separator === '{' ? '{}' : '}'));
  };
  replyText(request, produce, style);
}

export const get = handler(2, (request) => {
  const { reply } = request;
  const options = readGetOptions(request);
  const { paths, style, expansion } = options;
  const document = request.read();
  if (!document) return reply.nil();
  if (expansion) {
    return replyEach(reply, paths, (path) => {
      const nodes = unlessMalformed(() => request.selectOrCompute(document, path)) ?? [];
      replyEach(reply, nodes, (node) => replyExpanded(request, node, expansion, style));
    });
  }
  if (paths.length > 1) replyByPath(request, document, options);
  else replyMatches(request, paths[0], request.selectOrCompute(document, paths[0]), style);
});

export const mget = handler(3, (request) => {
  const { db, reply, args } = request;
  const path = request.path(args.count - 1);
  replyEach(reply, args.range(1, args.count - 1), (key) => {
    const entry = db.readAny(key);
    const document = entry?.typeCode === DOCUMENT.code ? request.open(entry) : undefined;
    request.work.spend(path.text.length);
    const nodes = document && unlessMalformed(() => request.selectOrCompute(document, path));
    if (!nodes || (path.isLegacy && nodes.length === 0)) reply.nil();
    else replyMatches(request, path, nodes);
  });
});

export const resp = handler(2, (request) => {
  const path = request.path(2);
  const document = request.read();
  if (!document) return request.reply.nil();
  const nodes = request.selectOrCompute(document, path);
  if (!path.isLegacy) replyEach(request.reply, nodes, (node) => replyResp(request, node));
  else if (nodes.length > 0) replyResp(request, nodes[0]);
  else throw noSuchPath(path.asJsonPath);
});
