import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { Budget } from '../../../base/patterns/budget';
import type { AutomatonCache } from '../../../base/patterns/cache';
import { Substring } from '../../../base/patterns/substring';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { type Index, plus } from '../indexes';
import { globPattern } from '../patterns/glob';
import { Equality, type Predicate } from '../patterns/literals';
import { regexPattern } from '../patterns/regex';
import { ARRAY } from '../type';
import { readIndex, readLimit } from './arguments';
import { replyWithIndex, replyWithPair } from './replies';

const MAX_PREDICATES = 250;
const MAX_REGEX_BYTES = 2048;
const TOO_MANY = new ReplyError(`ERR too many predicates, maximum is ${MAX_PREDICATES}`);
const REGEX_TOO_LONG = new ReplyError(
  `ERR regular expression is too long, maximum is ${MAX_REGEX_BYTES} bytes`,
);

const KINDS = ['EXACT', 'MATCH', 'GLOB', 'RE'] as const;

interface Query {
  readonly terms: { readonly kind: (typeof KINDS)[number]; readonly text: Slice }[];
  needsAll: boolean;
  ignoresCase: boolean;
  withValues: boolean;
  limit: number;
}

/** Undefined stands for the array's last index. */
function readBound(args: Args, at: number): Index | undefined {
  if (args.is(at, '+')) return undefined;
  return args.is(at, '-') ? 0 : readIndex(args, at);
}

function readQuery(args: Args): Query {
  const query: Query = { terms: [], needsAll: false, ignoresCase: false, withValues: false, limit: Infinity };
  for (let at = 4; at < args.count; at++) {
    const kind = KINDS.find((word) => args.is(at, word));
    if (kind) {
      const text = args.bytes(++at);
      if (query.terms.push({ kind, text }) > MAX_PREDICATES) throw TOO_MANY;
      if (kind === 'RE' && text.length > MAX_REGEX_BYTES) throw REGEX_TOO_LONG;
    } else if (args.is(at, 'LIMIT')) query.limit = readLimit(args, ++at);
    else if (args.is(at, 'WITHVALUES')) query.withValues = true;
    else if (args.is(at, 'NOCASE')) query.ignoresCase = true;
    else if (args.is(at, 'AND') || args.is(at, 'OR')) query.needsAll = args.is(at, 'AND');
    else throw SYNTAX_ERROR;
  }
  if (query.terms.length === 0) throw SYNTAX_ERROR;
  return query;
}

function compile({ terms, ignoresCase }: Query, cache: AutomatonCache, budget: Budget): Predicate[] {
  return terms.map(({ kind, text }) => {
    if (kind === 'EXACT') return new Equality(text, ignoresCase);
    if (kind === 'MATCH') return new Substring(text, ignoresCase);
    return cache.get(kind === 'RE' ? regexPattern : globPattern, text, ignoresCase, budget);
  });
}

function satisfies(
  element: Slice,
  predicates: readonly Predicate[],
  needsAll: boolean,
  budget: Budget,
): boolean {
  budget.earn(element.length);
  for (let i = 0; i < predicates.length; i++) {
    if (predicates[i].matches(element, budget) !== needsAll) return !needsAll;
  }
  return needsAll;
}

export const argrep: Handler<AutomatonCache> = ({ db, reply }, args, cache) => {
  const from = readBound(args, 2);
  const to = readBound(args, 3);
  const query = readQuery(args);
  const budget = new Budget();
  const predicates = compile(query, cache, budget);
  const array = db.read(args.key(1), ARRAY);
  if (!array) return reply.array(0);
  const last = plus(array.length, -1);
  const opened = reply.open();
  let count = 0;
  for (const cursor = array.elements(from ?? last, to ?? last); count < query.limit && cursor.next(); ) {
    if (!satisfies(cursor.element, predicates, query.needsAll, budget)) continue;
    count++;
    if (query.withValues) replyWithPair(reply, cursor);
    else replyWithIndex(reply, cursor.index);
  }
  reply.close(opened, 'array', count);
};
