// FT.CONFIG: the settings of search, under the names that they had before CONFIG knew them.

import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { ConfigError } from '../../../engine/settings/config';
import type { Args } from '../../../resp/args';
import type { SearchConfig } from '../host';
import type { Search } from '../search';
import { MAX_RESULTS } from '../settings';

const OLD_NAMES: Readonly<Record<string, string>> = {
  MINPREFIX: 'search-min-prefix',
  MINSTEMLEN: 'search-min-stem-len',
  MAXSEARCHRESULTS: 'search-max-search-results',
  MAXAGGREGATERESULTS: 'search-max-aggregate-results',
  MAXEXPANSIONS: 'search-max-prefix-expansions',
  MAXPREFIXEXPANSIONS: 'search-max-prefix-expansions',
  TIMEOUT: 'search-timeout',
  ON_TIMEOUT: 'search-on-timeout',
  MIN_PHONETIC_TERM_LEN: 'search-min-phonetic-term-len',
  CURSOR_MAX_IDLE: 'search-cursor-max-idle',
  INDEX_CURSOR_LIMIT: 'search-index-cursor-limit',
  _PRINT_PROFILE_CLOCK: 'search-_print-profile-clock',
  DEFAULT_DIALECT: 'search-default-dialect',
  DEFAULT_SCORER: 'search-default-scorer',
  MULTI_TEXT_SLOP: 'search-multi-text-slop',
  BM25STD_TANH_FACTOR: 'search-bm25std-tanh-factor',
  // Those below are kept, and change nothing.
  NOGC: 'search-no-gc',
  GCSCANSIZE: 'search-gc-scan-size',
  FORKGC_SLEEP_BEFORE_EXIT: 'search-fork-gc-sleep-before-exit',
  FORK_GC_RUN_INTERVAL: 'search-fork-gc-run-interval',
  FORK_GC_CLEAN_THRESHOLD: 'search-fork-gc-clean-threshold',
  FORK_GC_RETRY_INTERVAL: 'search-fork-gc-retry-interval',
  WORKERS: 'search-workers',
  MIN_OPERATION_WORKERS: 'search-min-operation-workers',
  WORKERS_PRIORITY_BIAS_THRESHOLD: 'search-workers-priority-bias-threshold',
  TIERED_HNSW_BUFFER_LIMIT: 'search-tiered-hnsw-buffer-limit',
  MAXDOCTABLESIZE: 'search-max-doctablesize',
  UNION_ITERATOR_HEAP: 'search-union-iterator-heap',
  NO_MEM_POOLS: 'search-no-mem-pools',
  PARTIAL_INDEXED_DOCS: 'search-partial-indexed-docs',
  RAW_DOCID_ENCODING: 'search-raw-docid-encoding',
  VSS_MAX_RESIZE: 'search-vss-max-resize',
  BG_INDEX_SLEEP_GAP: 'search-bg-index-sleep-gap',
  INDEXER_YIELD_EVERY_OPS: 'search-indexer-yield-every-ops',
  ENABLE_UNSTABLE_FEATURES: 'search-enable-unstable-features',
};

const TRUTHS = new Map(Object.entries({ true: 'yes', false: 'no' }));

function namesFor(word: string): string[] {
  return Object.keys(OLD_NAMES).filter((name) => word === '*' || name === word.toUpperCase());
}

function shownValue(config: SearchConfig, name: string): string {
  const value = config.format(name);
  if (name.endsWith('-results') && Number(value) === MAX_RESULTS) return 'unlimited';
  return [...TRUTHS].find(([, word]) => word === value)?.[0] ?? value;
}

function describing(hasHelp: boolean) {
  return ({ reply }: Client, args: Args, { config }: Search): void => {
    const names = namesFor(args.text(2));
    const isMap = reply.protocol === 3;
    if (isMap) reply.map(names.length);
    else reply.array(names.length);
    for (const name of names) {
      if (!isMap) reply.array(hasHelp ? 5 : 2);
      reply.simple(name);
      if (hasHelp && isMap) reply.map(2);
      if (hasHelp)
        for (const text of ['Description', config.table.of(OLD_NAMES[name]).summary, 'Value'])
          reply.simple(text);
      reply.text(shownValue(config, OLD_NAMES[name]));
    }
  };
}

export const configGet: (client: Client, args: Args, search: Search) => void = describing(false);
export const configHelp: typeof configGet = describing(true);

export function configSet({ reply }: Client, args: Args, { config }: Search): void {
  const word = args.text(2).toUpperCase();
  if (!Object.hasOwn(OLD_NAMES, word)) throw new ReplyError('Invalid option');
  const name = OLD_NAMES[word];
  if (config.table.of(name).access === 'fixed') throw new ReplyError('Not modifiable at runtime');
  const value = args.text(3);
  const isUnlimited = value === '-1' && name.endsWith('-results');
  try {
    config.update([[name, isUnlimited ? String(MAX_RESULTS) : (TRUTHS.get(value.toLowerCase()) ?? value)]]);
  } catch (error) {
    throw error instanceof ConfigError ? new ReplyError(`Invalid value was given: ${error.message}`) : error;
  }
  reply.ok();
}
