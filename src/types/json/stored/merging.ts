// JSON merge patches, as in RFC 7396.

import type { Slice } from '../../../base/bytes/slice';
import { TextBuffer, write } from '../text/strings';
import type { Work } from '../work';
import type { Editor } from './editor';
import { type JsonNode, Kind } from './node';
import { Place } from './places';

function writeWithoutNulls(out: TextBuffer, patch: JsonNode): void {
  if (!patch.isObject) return patch.writeTo(out);
  let separator = '{';
  for (let member = patch.first(); member; member = member.next()) {
    if (member.kind === Kind.Null) continue;
    out.text(separator);
    write(out, member.nameText);
    out.text(':');
    writeWithoutNulls(out, member);
    separator = ',';
  }
  out.text(separator === '{' ? '{}' : '}');
}

/** What a patch makes of anything but an object. */
function resultOf(patch: JsonNode): Slice {
  if (!patch.isObject) return patch.text;
  const out = new TextBuffer();
  writeWithoutNulls(out, patch);
  return out.take();
}

/** Something must be at the place. */
export function mergeInto(editor: Editor, place: Place, patch: JsonNode, work: Work): void {
  const target = editor.find(place) as JsonNode;
  work.visit(patch);
  if (!patch.isObject || !target.isObject) return editor.replace(target, resultOf(patch));
  for (let change = patch.first(); change; change = change.next()) {
    const object = editor.find(place) as JsonNode;
    const name = change.nameText.toString();
    work.spend(1);
    const member = object.member(name);
    if (change.kind === Kind.Null) {
      if (member) editor.remove(member);
    } else if (member) {
      mergeInto(editor, new Place(place, member, editor.edits), change, work);
    } else {
      editor.addMember(object, name, resultOf(change));
    }
  }
}
