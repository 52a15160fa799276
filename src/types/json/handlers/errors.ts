import { ReplyError } from '../../../base/errors';
import { type JsonNode, Kind } from '../stored/node';

export const OTHER_TYPE: ReplyError = new ReplyError('Existing key has wrong Redis type');
export const NOT_AN_INDEX: ReplyError = new ReplyError("Couldn't parse as integer");
export const NO_SUCH_DOCUMENT: ReplyError = new ReplyError(
  "ERR could not perform this operation on a key that doesn't exist",
);

const KIND_NAMES: Readonly<Record<Kind, string>> = {
  [Kind.Null]: 'null',
  [Kind.Boolean]: 'boolean',
  [Kind.Integer]: 'integer',
  [Kind.Float]: 'number',
  [Kind.String]: 'string',
  [Kind.Array]: 'array',
  [Kind.Object]: 'object',
};

export function kindName(node: JsonNode): string {
  return KIND_NAMES[node.kind];
}

export function noSuchPath(path: string, alternative?: string): ReplyError {
  return new ReplyError(`ERR Path '${path}' does not exist${alternative ? ` or ${alternative}` : ''}`);
}

export function wrongKind(expected: string, found: string): ReplyError {
  return new ReplyError(`WRONGTYPE wrong type of path value - expected ${expected} but found ${found}`);
}
