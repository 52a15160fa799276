// The steps of a pipeline, as the request gives them.

import { ReplyError } from '../../../base/errors';
import type { Words } from '../words';

export const MAX_SORT_KEYS = 8;
const MAX_STEPS = 512;

export interface SortKey {
  readonly name: string;
  readonly isDescending: boolean;
}

export interface Loaded {
  readonly path: string;
  readonly name: string;
}

export type LoadedFields = readonly Loaded[] | 'all';

export interface Reduction {
  readonly reducer: string;
  readonly args: readonly string[];
  readonly name: string;
}

/** SORTBY and LIMIT together. */
export interface Arrangement {
  readonly kind: 'arrange';
  keys?: readonly SortKey[];
  offset: number;
  limit?: number;
}

export type Step =
  | { readonly kind: 'load'; readonly fields: LoadedFields }
  | { readonly kind: 'apply'; readonly source: string; readonly name: string }
  | { readonly kind: 'filter'; readonly source: string }
  | Grouping
  | Arrangement;

export interface Grouping {
  readonly kind: 'group';
  readonly keys: readonly string[];
  readonly reductions: readonly Reduction[];
}

export function withoutAt(property: string): string {
  return property.startsWith('@') ? property.slice(1) : property;
}

/** FT.HYBRID and COLLECT insist on what marks a name. */
export function prefixed(name: string, clause: string): string {
  if (/^[@$]/.test(name)) return name;
  throw new ReplyError(
    `Missing prefix: name requires '@' prefix, JSON path require '$' prefix, got: ${name} in ${clause}`,
  );
}

export class Plan {
  steps: Step[] = [];
  /** After `LIMIT 0 0`, the reply has a count and no rows. */
  onlyCounts = false;

  constructor(
    private readonly maxResults: number,
    /** Whether LOAD takes only `prefixed` names. */
    private readonly isStrict = false,
  ) {}

  /** The one that a SORTBY or a LIMIT would join: as in Redis, only a GROUPBY keeps them apart. */
  get lastArrangement(): Arrangement | undefined {
    const last = this.steps.findLast(({ kind }) => kind === 'arrange' || kind === 'group');
    return last?.kind === 'arrange' ? last : undefined;
  }

  arrangement(): Arrangement {
    return this.lastArrangement ?? this.add({ kind: 'arrange', offset: 0 });
  }

  /** Removes the LOAD steps, and returns what they name. */
  takeLoads(): LoadedFields[] {
    const loads = this.steps.flatMap((step) => (step.kind === 'load' ? [step.fields] : []));
    this.steps = this.steps.filter(({ kind }) => kind !== 'load');
    return loads;
  }

  /** Takes a GROUPBY, an APPLY, a FILTER or a LOAD, if one comes next. */
  readStep(words: Words): boolean {
    if (words.take('GROUPBY')) this.add(readGrouping(words));
    else if (words.take('APPLY')) this.add(readApplication(words));
    else if (words.take('FILTER')) this.add({ kind: 'filter', source: words.text('APPLY/FILTER') });
    else if (words.take('LOAD'))
      this.add({ kind: 'load', fields: words.take('*') ? 'all' : readLoaded(words, this.isStrict) });
    else return false;
    return true;
  }

  /** The same for a SORTBY or a LIMIT. */
  readArrangement(words: Words): boolean {
    if (words.take('SORTBY')) this.readSortBy(words);
    else if (words.take('LIMIT')) this.readLimit(words);
    else return false;
    return true;
  }

  private add<Added extends Step>(step: Added): Added {
    if (this.steps.push(step) > MAX_STEPS) throw new ReplyError(`Cannot have more than ${MAX_STEPS} steps`);
    return step;
  }

  private readSortBy(words: Words): void {
    const arrangement = this.arrangement();
    if (arrangement.keys)
      throw new ReplyError('Multiple SORTBY steps are not allowed. Sort multiple fields in a single step');
    arrangement.keys = sortKeysOf(words.list('SORTBY'));
    if (words.take('MAX')) arrangement.limit = words.integer('MAX', 0) || undefined;
  }

  private readLimit(words: Words): void {
    if (words.remaining < 2) throw new ReplyError('LIMIT requires two arguments');
    const malformed = new ReplyError('LIMIT needs two numeric arguments');
    const [offset, limit] = [words.integer(malformed), words.integer(malformed)];
    if (limit === 0 && offset > 0)
      throw new ReplyError('The `offset` of the LIMIT must be 0 when `num` is 0');
    if (limit > this.maxResults) throw new ReplyError(`LIMIT exceeds maximum of ${this.maxResults}`);
    Object.assign(this.arrangement(), { offset, limit });
    this.onlyCounts ||= limit === 0;
  }
}

/** Properties, each with or without a direction after it. */
export function sortKeysOf(list: readonly string[]): SortKey[] {
  const keys: SortKey[] = [];
  for (const word of list) {
    const direction = word.toUpperCase();
    if (word.startsWith('@')) keys.push({ name: word.slice(1), isDescending: false });
    else if (keys.length > 0 && (direction === 'ASC' || direction === 'DESC'))
      keys[keys.length - 1] = { ...keys[keys.length - 1], isDescending: direction === 'DESC' };
    else throw new ReplyError(`MISSING ASC or DESC after sort field (${word})`);
    if (keys.length > MAX_SORT_KEYS) throw new ReplyError(`Cannot sort by more than ${MAX_SORT_KEYS} fields`);
  }
  return keys;
}

function readGrouping(words: Words): Grouping {
  const keys = words.list('GROUPBY').map((word) => {
    if (word.startsWith('@')) return word.slice(1);
    throw new ReplyError(
      `Bad arguments for GROUPBY: Unknown property \`${word}\`. Did you mean \`@${word}\`?`,
    );
  });
  const reductions: Reduction[] = [];
  while (words.take('REDUCE')) {
    const reducer = words.text('REDUCE');
    const args = words.list(reducer);
    reductions.push({
      reducer,
      args,
      name: words.take('AS') ? words.text('AS') : generatedName(reducer, args),
    });
  }
  return { kind: 'group', keys, reductions };
}

function generatedName(reducer: string, args: readonly string[]): string {
  return `__generated_alias${reducer}${args.map(withoutAt)}`.replace(/[A-Z]+/g, (it) => it.toLowerCase());
}

function readApplication(words: Words): Step {
  const source = words.text('APPLY/FILTER');
  return {
    kind: 'apply',
    source,
    name: words.take('AS') ? words.text(new ReplyError('AS needs argument')) : source,
  };
}

function readLoaded(words: Words, isStrict: boolean): Loaded[] {
  if (/\D/.test(words.peek()))
    throw new ReplyError('Bad arguments for LOAD: Expected number of fields or `*`');
  const list = words.list('LOAD');
  const fields: Loaded[] = [];
  for (let at = 0; at < list.length; at++) {
    const path = withoutAt(isStrict ? prefixed(list[at], 'LOAD') : list[at]);
    const isRenamed = list[at + 1]?.toUpperCase() === 'AS';
    if (isRenamed) at += 2;
    if (at === list.length) throw new ReplyError('LOAD path AS name - must be accompanied with NAME');
    if (isRenamed && list[at].toUpperCase() === 'AS') throw new ReplyError('Alias for LOAD cannot be `AS`');
    fields.push({ path, name: isRenamed ? list[at] : path });
  }
  return fields;
}
