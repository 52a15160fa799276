import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { once } from '../../../base/once';
import type { Handler } from '../../../engine/command';
import { keyEvent } from '../../../store/events';
import { Kind } from '../stored/node';
import { formatNumeric, type Numeric } from '../text/numbers';
import { joined } from '../text/strings';
import { applyUpdate, edit, MODULE_EVENTS, runUpdate } from './editing';
import { noSuchPath, wrongKind } from './errors';
import { replyEach, replyNumeric } from './replies';
import { handler, LEGACY_ROOT, type Tools } from './request';

const TOGGLED = keyEvent('json.toggle', MODULE_EVENTS);
const STRING_APPENDED = keyEvent('json.strappend', MODULE_EVENTS);
const BAD_OPERAND = new ReplyError('bad input number');
const BAD_RESULT = new ReplyError('result is not a number');

const OVERFLOW = new ReplyError('ERR numeric overflow');
const MAX_EXPONENT = 2n ** 32n - 1n;
const TRUE = Slice.of('true');
const FALSE = Slice.of('false');

function within64Bits(result: bigint): bigint {
  if (BigInt.asIntN(64, result) !== result) throw OVERFLOW;
  return result;
}

function arithmetic(
  name: string,
  onIntegers: (a: bigint, b: bigint) => bigint,
  onFloats: (a: number, b: number) => number,
): Handler<Tools> {
  const event = keyEvent(name, MODULE_EVENTS);
  const compute = (a: Numeric, b: Numeric): Numeric => {
    if (typeof a === 'bigint' && typeof b === 'bigint') return within64Bits(onIntegers(a, b));
    const result = onFloats(Number(a), Number(b));
    if (!Number.isFinite(result)) throw BAD_RESULT;
    return result;
  };
  return handler(4, (request) => {
    const { reply } = request;
    const path = request.path(2);
    const document = request.writeExisting();
    const matches = request.select(document, path);
    const operand = once(() => {
      const node = request.operand(3);
      if (!node.isNumber) throw BAD_OPERAND;
      return node.numeric;
    });
    edit(request, document, event, (editor) => {
      const { results, last } = applyUpdate(editor, matches, {
        appliesTo: (node) => node.isNumber,
        change(_, node) {
          const result = compute(node.numeric, operand());
          editor.replace(node, Slice.of(formatNumeric(result)));
          return result;
        },
      });
      if (reply.protocol === 3) replyEach(reply, results, (result) => replyNumeric(reply, result));
      else if (!path.isLegacy)
        reply.text(`[${results.map((it) => (it === undefined ? 'null' : formatNumeric(it)))}]`);
      else if (last !== undefined) reply.text(formatNumeric(last));
      else throw noSuchPath(path.asJsonPath, 'does not contains a number');
    });
  });
}

/** By squaring, so that a huge result is refused before it is made. */
function power(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n || exponent > MAX_EXPONENT) throw OVERFLOW;
  let result = 1n;
  for (const bit of exponent.toString(2)) result = within64Bits(result * result * (bit === '1' ? base : 1n));
  return result;
}

export const numincrby = arithmetic(
  'json.numincrby',
  (a, b) => a + b,
  (a, b) => a + b,
);

export const nummultby = arithmetic(
  'json.nummultby',
  (a, b) => a * b,
  (a, b) => a * b,
);

export const numpowby = arithmetic('json.numpowby', power, Math.pow);

export const toggle = handler(3, (request) => {
  const { reply } = request;
  const path = request.path(2);
  runUpdate<boolean>(request, path, {
    event: TOGGLED,
    appliesTo: (node) => node.kind === Kind.Boolean,
    otherwise: 'not a bool',
    change(editor, node) {
      const result = !node.boolean;
      editor.replace(node, result ? TRUE : FALSE);
      return result;
    },
    reply: (result) => (path.isLegacy ? reply.text(String(result)) : reply.flag(result)),
  });
});

export const strappend = handler(3, (request) => {
  const { args, reply } = request;
  const valueAt = args.count > 3 ? 3 : 2;
  const suffix = once(() => {
    const node = request.operand(valueAt);
    if (!node.isString) throw wrongKind('string', args.text(valueAt));
    return node;
  });
  runUpdate<number>(request, valueAt === 3 ? request.path(2) : LEGACY_ROOT, {
    event: STRING_APPENDED,
    appliesTo: (node) => node.isString,
    otherwise: 'not a string',
    change(editor, node) {
      const { text } = node;
      const length = node.string.length + suffix().string.length;
      request.work.spendBytes(text.length);
      editor.replace(node, joined([text.part(0, text.length - 1), suffix().text.part(1)]));
      return length;
    },
    reply: (length) => reply.integer(length),
  });
});
