import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, wrongArity } from '../../../base/errors';
import type { AutomatonCache } from '../../../base/patterns/cache';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { select, selectOrCompute } from '../path/evaluation';
import { asJsonPath, compilePath, isLegacy } from '../path/parser';
import { PathError } from '../path/tokens';
import { Document } from '../stored/document';
import { JsonNode } from '../stored/node';
import type { JsonParser } from '../text/parser';
import { DOCUMENT } from '../type';
import { Work } from '../work';
import { NO_SUCH_DOCUMENT, NOT_AN_INDEX, OTHER_TYPE } from './errors';

/** One server's. */
export interface Tools {
  readonly parser: JsonParser;
  readonly automata: AutomatonCache;
}

/** It is compiled only when it is used, since a missing key hides a path's faults. */
export class PathWord {
  readonly isLegacy: boolean;

  constructor(readonly text: string) {
    this.isLegacy = isLegacy(text);
  }

  get isRoot(): boolean {
    return this.text === '$' || this.text === '.';
  }

  /** How most errors show it. */
  get asJsonPath(): string {
    return asJsonPath(this.text);
  }
}

export const LEGACY_ROOT: PathWord = new PathWord('.');
const ROOT = new PathWord('$');

/** One run of a command. */
export class Request {
  readonly db: Database;
  readonly reply: ReplyWriter;
  readonly parser: JsonParser;
  readonly work: Work;

  constructor(
    client: Client,
    readonly args: Args,
    { parser, automata }: Tools,
  ) {
    this.db = client.db;
    this.reply = client.reply;
    this.parser = parser;
    this.work = new Work(this.db.table.storage.memory, automata, !client.isReplaying);
    this.work.earn(args.roughBytes);
  }

  get key(): Slice {
    return this.args.key(1);
  }

  wrongArity(): ReplyError {
    return wrongArity(this.args.text(0).toLowerCase());
  }

  word(index: number): Slice {
    if (index >= this.args.count) throw this.wrongArity();
    return this.args.bytes(index);
  }

  integer(index: number): number {
    return this.args.integer(index, NOT_AN_INDEX);
  }

  /** One that is left out is the legacy root. */
  path(index: number): PathWord {
    if (index >= this.args.count || this.args.is(index, '.')) return LEGACY_ROOT;
    return this.args.is(index, '$') ? ROOT : new PathWord(this.args.text(index));
  }

  /** For a value that is not stored as it is. Redis gives the faults of those a code. */
  operand(index: number): JsonNode {
    try {
      return JsonNode.of(this.parser.parse(this.args.bytes(index)));
    } catch (error) {
      throw error instanceof ReplyError ? new ReplyError(`ERR ${error.message}`) : error;
    }
  }

  read(): Document | undefined {
    return this.open(this.db.readAny(this.key));
  }

  write(key: Slice = this.key): Document | undefined {
    return this.open(this.db.writeAny(key));
  }

  writeExisting(): Document {
    const document = this.write();
    if (!document) throw NO_SUCH_DOCUMENT;
    return document;
  }

  open(entry: Entry | undefined): Document | undefined {
    if (!entry) return undefined;
    if (entry.typeCode !== DOCUMENT.code) throw OTHER_TYPE;
    const document = new Document(entry);
    this.work.earn(document.bytes);
    return document;
  }

  select(document: Document, path: PathWord): JsonNode[] {
    return select(document.root, compilePath(path.text), this.work);
  }

  selectOrCompute(document: Document, path: PathWord): readonly JsonNode[] {
    return selectOrCompute(document.root, compilePath(path.text), this.work);
  }
}

/** `leastWords` counts the command's name. */
export function handler(leastWords: number, run: (request: Request) => void): Handler<Tools> {
  return (client, args, tools) => {
    const request = new Request(client, args, tools);
    if (args.count < leastWords) throw request.wrongArity();
    run(request);
  };
}

/** Undefined for a path that is not well formed. */
export function unlessMalformed<Result>(evaluate: () => Result): Result | undefined {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof PathError) return undefined;
    throw error;
  }
}
