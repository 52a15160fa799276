import { Slice } from '../../../base/bytes/slice';
import { Event, type KeyEvent, keyEvent } from '../../../store/events';
import type { Document } from '../stored/document';
import type { JsonNode } from '../stored/node';
import { outermost, placesOf, withoutRepeats } from '../stored/places';
import { edit, editorFor, MODULE_EVENTS } from './editing';
import { handler, type Request } from './request';

const DELETED = keyEvent('json.del', MODULE_EVENTS);
const KEY_DELETED: KeyEvent = { ...Event.Del, name: DELETED.name, classLetter: MODULE_EVENTS };
const CLEARED = keyEvent('json.clear', MODULE_EVENTS);
const ZERO = Slice.of('0');

function deleteKey({ db, key }: Request, { entry }: Document): void {
  db.displace(entry);
  db.changed(key, KEY_DELETED);
}

export const del = handler(2, (request) => {
  const { db, key, reply } = request;
  const path = request.path(2);
  const document = request.write();
  if (!document) return reply.integer(0);
  const matches = request.select(document, path);
  if (matches.length === 1 && !matches[0].parent) {
    reply.integer(1);
    return deleteKey(request, document);
  }
  const editor = editorFor(request, document);
  const isEmptied = editor.attempt(() => {
    for (const place of withoutRepeats(outermost(placesOf(matches)))) {
      const node = editor.find(place);
      if (node) editor.remove(node);
    }
    reply.integer(editor.edits);
    const isEmpty = editor.isTouched && !editor.root.first();
    editor.commit();
    return isEmpty;
  });
  if (isEmptied) deleteKey(request, document);
  else if (editor.isTouched) db.changed(key, DELETED);
});

export const forget = del;

function needsClearing(node: JsonNode): boolean {
  return node.isNumber ? node.number !== 0 : node.first() !== undefined;
}

export const clear = handler(2, (request) => {
  const document = request.writeExisting();
  const places = outermost(placesOf(request.select(document, request.path(2)).filter(needsClearing)));
  edit(request, document, CLEARED, (editor) => {
    for (const place of places) {
      const node = editor.find(place) as JsonNode;
      if (node.isContainer) editor.empty(node);
      else editor.replace(node, ZERO);
    }
    request.reply.integer(places.length);
  });
});
