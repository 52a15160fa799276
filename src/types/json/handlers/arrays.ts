import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parseInt64 } from '../../../base/numbers/int64';
import { keyEvent } from '../../../store/events';
import { JsonNode } from '../stored/node';
import { MODULE_EVENTS, runUpdate } from './editing';
import { type Expansion, FORMAT_NEEDS_RESP3, replyExpanded, replyJson, WRONG_FORMAT } from './replies';
import { handler, type Request } from './request';

const APPENDED = keyEvent('json.arrappend', MODULE_EVENTS);
const INSERTED = keyEvent('json.arrinsert', MODULE_EVENTS);
const POPPED = keyEvent('json.arrpop', MODULE_EVENTS);
const TRIMMED = keyEvent('json.arrtrim', MODULE_EVENTS);
const OUT_OF_BOUNDS = new ReplyError('ERR index out of bounds');
const LEGACY_FORMAT = new ReplyError('Legacy paths are supported only with FORMAT STRINGS');

const appliesTo = (node: JsonNode): boolean => node.isArray;
const otherwise = 'not an array';

function valuesFrom({ args, parser }: Request, index: number): Slice[] {
  return args.range(index).map((word) => parser.parseToKeep(word));
}

/** The nearest position that the array has, or 0 if it is empty. */
function clamped(index: number, size: number): number {
  return Math.max(0, index < 0 ? size + index : Math.min(index, size - 1));
}

export const arrappend = handler(4, (request) => {
  const values = valuesFrom(request, 3);
  runUpdate<number>(request, request.path(2), {
    event: APPENDED,
    appliesTo,
    otherwise,
    showsPathAsGiven: true,
    change(editor, array) {
      const { size } = array;
      editor.insert(array, size, values);
      return size + values.length;
    },
    reply: (size) => request.reply.integer(size),
  });
});

export const arrinsert = handler(5, (request) => {
  const index = request.integer(3);
  const values = valuesFrom(request, 4);
  runUpdate<number>(request, request.path(2), {
    event: INSERTED,
    appliesTo,
    otherwise,
    movesValues: true,
    change(editor, array) {
      const { size } = array;
      if (Math.abs(index) > size) throw OUT_OF_BOUNDS;
      editor.insert(array, index < 0 ? size + index : index, values);
      return size + values.length;
    },
    reply: (size) => request.reply.integer(size),
  });
});

export const arrtrim = handler(5, (request) => {
  const start = request.integer(3);
  const stop = request.integer(4);
  runUpdate<number>(request, request.path(2), {
    event: TRIMMED,
    appliesTo,
    otherwise,
    movesValues: true,
    change(editor, array) {
      const { size } = array;
      const from = start >= size ? size : clamped(start, size);
      const to = Math.max(from, Math.min(size, clamped(stop, size) + 1));
      editor.keepRange(array, from, to);
      return to - from;
    },
    reply: (size) => request.reply.integer(size),
  });
});

function readPopFormat({ args, reply }: Request): Expansion | undefined {
  const format = args.text(3);
  if (format !== 'STRINGS' && format !== 'EXPAND' && format !== 'EXPAND1') throw WRONG_FORMAT;
  if (reply.protocol === 2) throw FORMAT_NEEDS_RESP3;
  return format === 'STRINGS' ? undefined : format;
}

export const arrpop = handler(2, (request) => {
  const { args, reply, work } = request;
  const hasFormat = args.is(2, 'FORMAT') && args.count > 3;
  const expansion = hasFormat ? readPopFormat(request) : undefined;
  const pathAt = hasFormat ? 4 : 2;
  const path = request.path(pathAt);
  // As in Redis, an index that is no integer is none.
  const index = Number((pathAt + 1 < args.count ? parseInt64(args.bytes(pathAt + 1)) : undefined) ?? -1);
  if (expansion && path.isLegacy) throw LEGACY_FORMAT;
  runUpdate<JsonNode | 'empty'>(request, path, {
    event: POPPED,
    appliesTo,
    otherwise,
    movesValues: true,
    change(editor, array) {
      const element = array.at(clamped(index, array.size));
      if (!element) return 'empty';
      const text = element.wholeText().copy();
      work.spendBytes(text.length);
      editor.remove(element);
      return JsonNode.of(text);
    },
    reply(popped) {
      if (popped === 'empty') reply.nil();
      else if (expansion) replyExpanded(request, popped, expansion);
      else replyJson(request, popped);
    },
  });
});
