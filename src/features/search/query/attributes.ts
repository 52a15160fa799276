import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import { ANY_SLOP, type QueryNode, type VectorClause } from './nodes';

const BOOLEANS: Readonly<Record<string, boolean>> = { true: true, 1: true, false: false, 0: false };
/** SHARD_K_RATIO is about several shards, and changes nothing on one. */
const TUNING = ['ef_runtime', 'epsilon', 'hybrid_policy', 'batch_size', 'shard_k_ratio'];

export function usualDistanceName({ field }: Pick<VectorClause, 'field'>): string {
  return `__${field.name}_score`;
}

/** One of those in `=>{$name: value}`. */
export function applyAttribute(node: QueryNode, given: string, value: string): void {
  const name = given.toLowerCase();
  const check = <Value>(result: Value, isValid: boolean): Value => {
    if (!isValid) throw new ReplyError(`Invalid value (${value}) for \`${given}\``);
    return result;
  };
  const number = parseDoubleText(value);
  const truth = (): boolean =>
    check(BOOLEANS[value.toLowerCase()], Object.hasOwn(BOOLEANS, value.toLowerCase()));
  const vector = 'vector' in node.clause ? node.clause.vector : undefined;

  if (name === 'weight') node.weight = check(number, number >= 0 && Number.isFinite(number));
  else if (name === 'slop') node.slop = check(number, Number.isInteger(number) && number >= ANY_SLOP);
  else if (name === 'inorder') node.isInOrder = truth();
  else if (name === 'phonetic') node.isPhonetic = truth();
  else if (vector && name === 'yield_distance_as') nameDistance(vector, check(value, value !== ''));
  else if (vector && TUNING.includes(name)) vector.tuning.push([given, check(value, value !== '')]);
  else throw new ReplyError(`Invalid attribute ${given}`);
}

function nameDistance(vector: VectorClause, name: string): void {
  const { distanceName } = vector;
  if (distanceName !== undefined && distanceName !== usualDistanceName(vector))
    throw new ReplyError(`Distance field was specified twice for vector query: ${distanceName} and ${name}`);
  vector.distanceName = name;
}
