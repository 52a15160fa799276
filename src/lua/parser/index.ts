import { Lexer, type ReadOptions } from './lexer';
import { Scopes } from './scopes';
import { StatementParser } from './statements';
import type { Chunk } from './tree';

/** Takes what Lua 5.1 takes, and otherwise throws a `SourceError` in Lua's words. */
export function parse(text: string, options: ReadOptions): Chunk {
  const lexer = new Lexer(text, options);
  const scopes = new Scopes(lexer);
  return {
    main: new StatementParser(lexer, scopes).main(),
    globalNames: scopes.globalNames,
    keepsState: scopes.captured.some(({ isAssigned, startsFixed }) => isAssigned || !startsFixed),
    tokenCount: lexer.count,
  };
}
