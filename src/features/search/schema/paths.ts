import { compilePath, type Path } from '../../../types/json/reading';

const ROOT_WITHOUT_DOT = /^\$(?=[\w*\x80-\xff])/;

/** Search reads `$name` as `$.name`, where the JSON commands take it for a legacy path. */
export function compileFieldPath(text: string): Path {
  return compilePath(text.replace(ROOT_WITHOUT_DOT, '$$.'));
}
