import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { RestorePolicy } from '../../../engine/modules/declaration';
import { splitShebang } from '../script';
import type { Origin } from './interpreter';
import { BAD_NAME, isValidName, type LibraryFunction } from './registration';
import type { ScriptRunner } from './runner';
import { readText } from './text';

export interface Library {
  readonly name: string;
  readonly source: string;
  readonly functions: readonly LibraryFunction[];
}

function parseLibrary(source: string): { name: string; code: string } {
  if (!source.startsWith('#!')) throw new ReplyError('ERR Missing library metadata');
  const { words, code } = splitShebang(source, 'ERR Invalid library metadata');
  let name: string | undefined;
  for (const word of words.slice(1)) {
    if (!/^name=/i.test(word)) throw new ReplyError(`ERR Invalid metadata value given: ${word}`);
    if (name !== undefined)
      throw new ReplyError('ERR Invalid metadata value, name argument was given multiple times');
    name = word.slice('name='.length);
  }
  if (name === undefined) throw new ReplyError('ERR Library name was not given');
  if (!isValidName(name)) throw new ReplyError(BAD_NAME);
  const engine = words[0].slice('#!'.length);
  if (engine.toLowerCase() !== 'lua') throw new ReplyError(`ERR Engine '${engine}' not found`);
  return { name, code };
}

/** The libraries of FUNCTION LOAD. Sources are byte strings.  */
export class FunctionLibraries {
  readonly byName = new Map<string, Library>();
  /** By name in lower case. */
  private readonly functions = new Map<string, LibraryFunction>();
  /** No longer name is worth a copy in lower case. */
  private longestName = 0;

  constructor(private readonly runner: ScriptRunner) {}

  get functionCount(): number {
    return this.functions.size;
  }

  private find(name: string): LibraryFunction | undefined {
    if (name.length > this.longestName) return undefined;
    return this.functions.get(name) ?? this.functions.get(name.toLowerCase());
  }

  named({ block, start, length }: Slice): LibraryFunction | undefined {
    return this.find(readText(block, start, length));
  }

  sources(): string[] {
    return [...this.byName.values()].map(({ source }) => source);
  }

  /** Returns the library's name, or throws a `ReplyError` and changes nothing. */
  load(source: string, origin: Origin, replace = false): string {
    const { name, code } = parseLibrary(source);
    if (!replace && this.byName.has(name)) throw new ReplyError(`ERR Library '${name}' already exists`);
    const functions = this.runner.loadLibrary(code, origin);
    if (functions.length === 0) throw new ReplyError('ERR No functions registered');
    const incoming = [{ name, source, functions }];
    this.assertNoClash(incoming);
    this.install(incoming);
    return name;
  }

  /** Loads all of the libraries aside, or throws a `ReplyError`. What it returns puts them in place. */
  stage(sources: readonly string[], policy: RestorePolicy, origin: Origin): () => void {
    const staged = new FunctionLibraries(this.runner);
    for (const source of sources) staged.load(source, origin);
    const incoming = [...staged.byName.values()];
    const namesake = incoming.find(({ name }) => this.byName.has(name));
    if (namesake && policy === 'append') throw new ReplyError(`ERR Library ${namesake.name} already exists`);
    if (policy !== 'flush') this.assertNoClash(incoming);
    return () => {
      if (policy === 'flush') this.clear();
      this.install(incoming);
    };
  }

  /** Returns whether there was such a library. */
  delete(name: string): boolean {
    const library = this.byName.get(name);
    if (!library) return false;
    for (const it of library.functions) this.functions.delete(it.name.toLowerCase());
    this.runner.interpreter.watchdog.meter.libraryRemoved();
    return this.byName.delete(name);
  }

  clear(): void {
    for (const name of this.byName.keys()) this.delete(name);
  }

  private assertNoClash(incoming: readonly Library[]): void {
    const leaving = new Set(incoming.flatMap(({ name }) => this.byName.get(name)?.functions ?? []));
    for (const { name } of incoming.flatMap(({ functions }) => functions)) {
      const holder = this.find(name);
      if (holder && !leaving.has(holder)) throw new ReplyError(`ERR Function ${name} already exists`);
    }
  }

  /** Each library takes the place of its namesake. */
  private install(incoming: readonly Library[]): void {
    for (const { name } of incoming) this.delete(name);
    for (const library of incoming) {
      this.byName.set(library.name, library);
      for (const it of library.functions) {
        this.functions.set(it.name.toLowerCase(), it);
        this.longestName = Math.max(this.longestName, it.name.length);
      }
    }
  }
}
