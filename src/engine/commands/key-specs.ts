import { parseInt64 } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';
import { isFixed, isKey, minWords, type SyntaxNode, wordsOf } from './syntax';

/** What a command does with a key, in the words of Redis's key specifications: "RW access update". */
export type KeyUse = `${'RO' | 'RW' | 'OW' | 'RM' | 'not_key'}${string}`;

export interface KeyRange {
  /** Relative to the beginning, or to the end if negative. `counted` keys follow their number. */
  readonly last: number | 'counted';
  readonly step: number;
  /** 2 takes only half of the remaining words. */
  readonly limit?: number;
}

/** Where some of a command's keys are. */
export interface KeySpec {
  readonly use: KeyUse;
  /** An index, or the word after a keyword that is searched from an index (from the end if negative). */
  readonly begin: number | { readonly keyword: string; readonly from: number } | 'unknown';
  readonly find: KeyRange | 'unknown';
}

export interface KeyRef {
  readonly index: number;
  readonly use: KeyUse;
}

/** The keys that a synopsis shows at known positions. `uses` has one for each, the last serving the rest. */
export function deriveKeySpecs(
  nodes: readonly SyntaxNode[],
  firstIndex: number,
  uses: readonly KeyUse[],
): KeySpec[] {
  const specs: KeySpec[] = [];
  const add = (begin: number, find: KeySpec['find']): void => {
    specs.push({ use: uses[Math.min(specs.length, uses.length - 1)], begin, find });
  };
  let index = firstIndex;
  for (const [i, it] of nodes.entries()) {
    if (it.text === 'numkeys') {
      add(index, { last: 'counted', step: wordsOf(nodes[i + 1]) });
      break;
    }
    if (isKey(it) && it.text === 'key2' && uses.length === 1) {
      // Two keys that are used alike are one range.
      specs.push({ ...(specs.pop() as KeySpec), find: { last: 1, step: 1 } });
    } else if (isKey(it.kind === 'block' ? it.children[0] : it)) {
      add(
        index,
        it.multiple ? { last: -1 - minWords(nodes.slice(i + 1)), step: wordsOf(it) } : { last: 0, step: 1 },
      );
    }
    if (!isFixed(it)) break;
    index += wordsOf(it);
  }
  return specs;
}

/** A quick guess for prefetching: `Command.firstKey` and `keyStep`. */
export function likelyKeys([spec, next]: readonly KeySpec[]): [first: number, step: number] {
  if (!spec || spec.find === 'unknown') return [0, 0];
  const { last, step, limit } = spec.find;
  // Where keys and their IDs share the end of the request, there is usually one of each.
  if (limit) return [-limit, 0];
  if (typeof spec.begin !== 'number') return [0, 0];
  // Sources follow a destination, and the few other words among them cost little.
  if (typeof next?.begin === 'number' && next.find !== 'unknown' && next.find.last !== 0)
    return [spec.begin, 1];
  return last === 'counted' ? [spec.begin + 1, 0] : [spec.begin, last === -1 ? step : 0];
}

/** The keys in a request of the right arity. A request with a wrong count of keys has none. */
export function findKeysBySpecs(specs: readonly KeySpec[], args: Args): KeyRef[] {
  const keys: KeyRef[] = [];
  for (const { use, begin, find } of specs) {
    const start = locate(begin, args);
    if (start === undefined || start >= args.count || find === 'unknown') continue;
    const last = lastOf(find, start, args);
    if (find.last === 'counted' && (last <= start || last >= args.count)) return [];
    if (last >= args.count) continue;
    const first = find.last === 'counted' ? start + 1 : start;
    for (let index = first; index <= last; index += find.step) keys.push({ index, use });
  }
  return keys;
}

/** The index of the last key of a range that begins at `start`. */
export function lastOf({ last, step, limit = 1 }: KeyRange, start: number, args: Args): number {
  if (last === 'counted') return start + 1 + (Number(parseInt64(args.bytes(start)) ?? 0) - 1) * step;
  return last >= 0 ? start + last : start + Math.floor((args.count - start) / limit) + last;
}

export function locate(begin: KeySpec['begin'], args: Args): number | undefined {
  if (typeof begin === 'number') return begin;
  if (begin === 'unknown') return undefined;
  const step = begin.from < 0 ? -1 : 1;
  for (let i = begin.from < 0 ? args.count + begin.from : begin.from; i > 0 && i < args.count; i += step) {
    if (args.is(i, begin.keyword)) return i + 1;
  }
  return undefined;
}
