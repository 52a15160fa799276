import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { keyEvent } from '../../../store/events';
import type { ElementType } from '../../../vectors/elements';
import { select } from '../path/evaluation';
import { compilePath } from '../path/parser';
import type { Document } from '../stored/document';
import type { Editor } from '../stored/editor';
import { mergeInto } from '../stored/merging';
import { JsonNode } from '../stored/node';
import { outermost, type Place, placesOf } from '../stored/places';
import { withPrecision } from '../text/precision';
import { DOCUMENT } from '../type';
import { edit, editorFor, MODULE_EVENTS } from './editing';
import { handler, type PathWord, type Request } from './request';

const SET = keyEvent('json.set', MODULE_EVENTS);
const MULTIPLE_SET = keyEvent('json.mset', MODULE_EVENTS);
const MERGED = keyEvent('json.merge', MODULE_EVENTS);

const NOT_AT_ROOT = new ReplyError('ERR new objects must be created at the root');
const NOT_STATIC = new ReplyError('Err wrong static path');
const OUT_OF_RANGE = new ReplyError('ERR array index out of range');
const WRONG_INPUT_FORMAT = new ReplyError('ERR wrong format');
const NO_BSON = new ReplyError('ERR FORMAT BSON is not supported');
const WRONG_PRECISION = new ReplyError('ERR invalid FPHA type');

const PRECISIONS = new Map<string, ElementType>([
  ['FP16', 'FLOAT16'],
  ['BF16', 'BFLOAT16'],
  ['FP32', 'FLOAT32'],
  ['FP64', 'FLOAT64'],
]);

type Condition = 'NX' | 'XX' | undefined;

/** Where a value goes: in the place of the root or of matches, or into an object as a new member. */
type Target =
  | { readonly kind: 'root' }
  | { readonly kind: 'matches'; readonly places: readonly Place[] }
  | { readonly kind: 'member'; readonly object: Place; readonly name: string };

const ROOT: Target = { kind: 'root' };

/** Undefined if there is nothing to do. */
function findTarget(
  { work }: Request,
  document: Document | undefined,
  word: PathWord,
  condition?: Condition,
): Target | undefined {
  if (!document) {
    if (condition !== 'XX' && !word.isRoot) throw NOT_AT_ROOT;
    return condition === 'XX' ? undefined : ROOT;
  }
  if (word.isRoot) return condition === 'NX' ? undefined : ROOT;
  const path = compilePath(word.text);
  const matches = select(document.root, path, work);
  if (matches.length > 0 && condition !== 'NX') return { kind: 'matches', places: placesOf(matches) };
  if (condition === 'XX') return undefined;
  if (!path.isSingleValued) throw NOT_STATIC;
  if (matches.length > 0) return undefined;
  const { selector } = path.steps[path.steps.length - 1];
  if (selector.kind !== 'names') throw OUT_OF_RANGE;
  const [object] = placesOf(select(document.root, { ...path, steps: path.steps.slice(0, -1) }, work));
  return object && { kind: 'member', object, name: selector.names[0] };
}

/** Returns whether it did. An earlier part of a JSON.MSET may have taken the target away. */
function put(editor: Editor, target: Target | undefined, value: Slice): boolean {
  const { edits } = editor;
  if (target?.kind === 'root') {
    editor.replaceRoot(value);
  } else if (target?.kind === 'matches') {
    for (const place of outermost(target.places)) {
      const node = editor.find(place);
      if (node) editor.replace(node, value);
    }
  } else if (target) {
    const object = editor.find(target.object);
    if (object?.isObject && !object.member(target.name)) editor.addMember(object, target.name, value);
  }
  return editor.edits > edits;
}

function checkInputFormat(format: string): void {
  if (format !== 'JSON' && format !== 'STRING') throw format === 'BSON' ? NO_BSON : WRONG_INPUT_FORMAT;
}

export const set = handler(4, (request) => {
  const { args, reply } = request;
  let condition: Condition;
  let precision: ElementType | undefined;
  for (let i = 4; i < args.count; i++) {
    if (!condition && args.is(i, 'NX')) condition = 'NX';
    else if (!condition && args.is(i, 'XX')) condition = 'XX';
    else if (args.is(i, 'FORMAT')) checkInputFormat(request.word(++i).toString());
    else if (args.is(i, 'FPHA')) {
      precision = PRECISIONS.get(request.word(++i).toString().toUpperCase());
      if (!precision) throw WRONG_PRECISION;
    } else throw SYNTAX_ERROR;
  }
  const document = request.write();
  const parsed = request.parser.parse(args.bytes(3));
  const value = precision ? withPrecision(parsed, precision) : parsed;
  const target = findTarget(request, document, request.path(2), condition);
  edit(request, document, SET, (editor) => (put(editor, target, value) ? reply.ok() : reply.nil()));
});

export const merge = handler(4, (request) => {
  const { args, reply, work } = request;
  for (let i = 4; i < args.count; i += 2) {
    if (!args.is(i, 'FORMAT')) throw SYNTAX_ERROR;
    checkInputFormat(request.word(i + 1).toString());
  }
  const document = request.write();
  const value = request.parser.parse(args.bytes(3));
  const target = findTarget(request, document, request.path(2));
  edit(request, document, MERGED, (editor) => {
    // As in Redis, a patch that has nothing to apply to is stored as it is, with its nulls.
    if (!document || !target || target.kind === 'member')
      return put(editor, target, value) ? reply.ok() : reply.nil();
    for (const place of target.kind === 'root' ? placesOf([document.root]) : target.places)
      if (editor.find(place)) mergeInto(editor, place, JsonNode.of(value), work);
    editor.isTouched = true;
    reply.ok();
  });
});

/** As in Redis, every path is matched against its document as it was before the command. */
export const mset = handler(4, (request) => {
  const { args, db } = request;
  if (args.count % 3 !== 1) throw request.wrongArity();
  const byKey = new Map<string, { key: Slice; editor: Editor }>();
  const writes = args.range(1, args.count, 3).map((key, i) => {
    const editor = byKey.get(key.toString())?.editor ?? editorFor(request, request.write(key));
    byKey.set(key.toString(), { key, editor });
    const target = findTarget(request, editor.document, request.path(3 * i + 2));
    return { key, editor, target, value: request.parser.parseToKeep(args.bytes(3 * i + 3)) };
  });

  const created: Document[] = [];
  let done: typeof writes;
  try {
    done = writes.filter(({ editor, target, value }) => put(editor, target, value));
    for (const { key, editor } of byKey.values()) {
      if (!editor.document) {
        editor.document = db.create(key, DOCUMENT, editor.entryBytes);
        created.push(editor.document);
      }
      editor.reserve();
    }
  } catch (error) {
    for (const { editor } of byKey.values()) editor.rollBack();
    for (const { entry } of created) db.displace(entry);
    throw error;
  }
  for (const { editor } of byKey.values()) editor.commit();
  for (const { key } of done) db.changed(key, MULTIPLE_SET);
  request.reply.ok();
});
