import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import { runAggregate } from '../aggregate/handlers';
import { runHybrid } from '../hybrid/handlers';
import type { SearchIndex } from '../indexing/search-index';
import { explain as explainQuery } from '../query/explanation';
import { Query } from '../query/query';
import type { Search } from '../search';
import { Words } from '../words';
import { Profile } from './profile';
import { byProperty, byScore, checkSortable, rank } from './ranking';
import { statusOf, writeResults } from './replies';
import { ResultWriter } from './result-writer';
import { SearchRequest } from './search-request';

/** Runs a command from its query on, and writes its reply. */
export type Runner = (
  client: Client,
  index: SearchIndex,
  words: Words,
  search: Search,
  profile?: Profile,
) => void;

const runSearch: Runner = ({ reply }, index, words, _search, profile) => {
  const text = words.text();
  const request = new SearchRequest(words, index);
  const { options, sortBy, offset, limit } = request;
  options.checkFormat(reply.protocol, index.definition.isJson);
  options.isTimed = profile !== undefined;
  const query = new Query(index, text, options);
  if (sortBy !== undefined && limit > 0) checkSortable(query, sortBy);
  profile?.parsed();

  const matches = query.run(limit > 0 && (request.hasScores || sortBy === undefined));
  profile?.ran(query, matches);

  const ranking =
    sortBy === undefined ? byScore(matches) : byProperty(matches, query, sortBy, request.isDescending);
  const places = rank(matches.size, limit && offset + limit, ranking).subarray(offset);
  profile?.ended(limit > 0 ? 'Sorter' : 'Counter', places.length);

  const writer = new ResultWriter(reply, request, query, matches);
  writeResults(reply, {
    total: matches.size,
    count: places.length,
    width: writer.width,
    isExpanded: options.isExpanded,
    warning: query.warning,
    write() {
      for (const place of places) writer.write(place);
    },
  });
  if (request.hasContent && limit > 0) profile?.ended('Loader', places.length);
};

/** By the word that FT.PROFILE takes. */
const RUNNERS: Readonly<Record<string, Runner>> = { SEARCH: runSearch, AGGREGATE: runAggregate };

export function search(client: Client, args: Args, state: Search): void {
  runSearch(client, state.open(client, args.text(1)), new Words(args, 2), state);
}

export function profile(client: Client, args: Args, state: Search): void {
  const { reply } = client;
  const index = state.open(client, args.text(1));
  const words = new Words(args, 2);
  const kind = [...Object.keys(RUNNERS), 'HYBRID'].find((word) => words.take(word));
  if (!kind) throw new ReplyError('No `SEARCH` or `AGGREGATE` provided');
  const isLimited = words.take('LIMITED');
  const newProfile = (): Profile =>
    new Profile(state.engine.clock, state.config.get('search-_print-profile-clock'), isLimited);
  if (!words.take('QUERY')) throw new ReplyError('The QUERY keyword is expected');
  if (kind === 'HYBRID') return runHybrid(client, index, words, state, newProfile);
  const report = newProfile();
  const isMap = reply.protocol === 3;
  if (isMap) {
    reply.map(2);
    reply.simple('Results');
  } else reply.array(2);
  RUNNERS[kind](client, index, words, state, report);
  if (isMap) reply.simple('Profile');
  writeStructure(reply, report.describe(), 'simple');
}

function explanationOf(client: Client, args: Args, state: Search): string {
  const index = state.require(client, args.text(1));
  const { options } = new SearchRequest(new Words(args, 3), index);
  return explainQuery(new Query(index, args.text(2), options).root, index.definition);
}

export function explain(client: Client, args: Args, state: Search): void {
  client.reply.text(explanationOf(client, args, state));
}

export function explainCli(client: Client, args: Args, state: Search): void {
  writeStructure(client.reply, explanationOf(client, args, state).split('\n').map(statusOf));
}
