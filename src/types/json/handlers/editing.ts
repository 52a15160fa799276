import type { KeyEvent } from '../../../store/events';
import type { Document } from '../stored/document';
import { Editor } from '../stored/editor';
import type { JsonNode } from '../stored/node';
import { compareForEditing, placesOf } from '../stored/places';
import { DOCUMENT } from '../type';
import { noSuchPath } from './errors';
import { replyEach } from './replies';
import type { PathWord, Request } from './request';

export const MODULE_EVENTS = 'd';

export function editorFor({ db, work }: Request, document: Document | undefined): Editor {
  return new Editor(db.table.storage, document, work);
}

/** Keeps all that `change` does to the request's key, or if it throws, nothing. So it writes the reply too. */
export function edit(
  request: Request,
  document: Document | undefined,
  event: KeyEvent,
  change: (editor: Editor) => void,
): void {
  const { db, key } = request;
  const editor = editorFor(request, document);
  editor.attempt(() => {
    change(editor);
    if (!editor.isTouched) return;
    editor.document ??= db.create(key, DOCUMENT, editor.entryBytes);
    editor.commit();
  });
  if (editor.isTouched) db.changed(key, event);
}

/** A command that changes each match of one kind. */
export interface Update<Result> {
  readonly event: KeyEvent;
  appliesTo(node: JsonNode): boolean;
  /** What a legacy path's error says if it applies to none. */
  readonly otherwise: string;
  /** In that error, where most commands show it as a JSONPath. */
  readonly showsPathAsGiven?: boolean;
  /** If it does, the matches are taken in the order for editing. */
  readonly movesValues?: boolean;
  change(editor: Editor, node: JsonNode): Result;
  reply(result: Result): void;
}

/** By match, with undefined for those that it does not apply to; and the result of the last change. */
export function applyUpdate<Result>(
  editor: Editor,
  matches: readonly JsonNode[],
  update: Pick<Update<Result>, 'appliesTo' | 'movesValues' | 'change'>,
): { results: (Result | undefined)[]; last: Result | undefined } {
  if (matches.length === 1) {
    const last = update.appliesTo(matches[0]) ? update.change(editor, matches[0]) : undefined;
    return { results: [last], last };
  }
  const indexes = [...matches.keys()].filter((i) => update.appliesTo(matches[i]));
  const places = placesOf(indexes.map((i) => matches[i]));
  const order = [...places.keys()];
  if (update.movesValues) order.sort((a, b) => compareForEditing(places[a], places[b]));
  const results: (Result | undefined)[] = matches.map(() => undefined);
  let last: Result | undefined;
  for (const i of order) {
    last = update.change(editor, editor.find(places[i]) as JsonNode);
    results[indexes[i]] = last;
  }
  return { results, last };
}

/** A JSONPath is told of each match, and a legacy path of the last change. */
export function runUpdate<Result>(request: Request, path: PathWord, update: Update<Result>): void {
  const document = request.writeExisting();
  const matches = request.select(document, path);
  edit(request, document, update.event, (editor) => {
    const { results, last } = applyUpdate(editor, matches, update);
    if (!path.isLegacy) replyEach(request.reply, results, update.reply);
    else if (last !== undefined) update.reply(last);
    else throw noSuchPath(update.showsPathAsGiven ? path.text : path.asJsonPath, update.otherwise);
  });
}
