import { ReplyError } from '../../base/errors';
import type { Engine } from '../../engine/engine';
import type { InfoFields, Service } from '../../engine/service';
import { ScriptRunner } from './runner';
import type { Origin } from './runtime/interpreter';
import { BAD_NAME, isValidName, type LibraryFunction } from './runtime/registration';
import { splitShebang } from './script';

export interface Library {
  readonly name: string;
  readonly source: string;
  readonly functions: readonly LibraryFunction[];
}

/** What to do about the libraries that are loaded already: refuse a namesake, replace it, or drop them all. */
export type LoadPolicy = 'append' | 'replace' | 'flush';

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

/** The libraries of FUNCTION LOAD. Sources are byte strings. Nothing of Lua is made until one is loaded. */
export class FunctionLibraries implements Service {
  readonly libraries = new Map<string, Library>();
  /** By name in lower case. */
  private readonly functions = new Map<string, LibraryFunction>();
  /** No longer name is worth a copy in lower case. */
  private longestName = 0;

  constructor(private readonly engine: Engine) {}

  get functionCount(): number {
    return this.functions.size;
  }

  find(name: string): LibraryFunction | undefined {
    if (name.length > this.longestName) return undefined;
    return this.functions.get(name) ?? this.functions.get(name.toLowerCase());
  }

  sources(): string[] {
    return [...this.libraries.values()].map(({ source }) => source);
  }

  /** Returns the library's name, or throws a `ReplyError` and changes nothing. */
  load(source: string, origin: Origin, replace = false): string {
    const { name, code } = parseLibrary(source);
    if (!replace && this.libraries.has(name)) throw new ReplyError(`ERR Library '${name}' already exists`);
    const functions = this.engine.service(ScriptRunner).loadLibrary(code, origin);
    if (functions.length === 0) throw new ReplyError('ERR No functions registered');
    this.install([{ name, source, functions }]);
    return name;
  }

  /** Loads all of the libraries, or throws a `ReplyError` and changes nothing. */
  restore(sources: readonly string[], policy: LoadPolicy, origin: Origin = 'replay'): void {
    const staged = new FunctionLibraries(this.engine);
    for (const source of sources) staged.load(source, origin);
    const incoming = [...staged.libraries.values()];
    const namesake = incoming.find(({ name }) => this.libraries.has(name));
    if (namesake && policy === 'append') throw new ReplyError(`ERR Library ${namesake.name} already exists`);
    if (policy === 'flush') this.clear();
    this.install(incoming);
  }

  /** Returns whether there was such a library. */
  delete(name: string): boolean {
    const library = this.libraries.get(name);
    if (!library) return false;
    for (const it of library.functions) this.functions.delete(it.name.toLowerCase());
    this.engine.service(ScriptRunner).interpreter.watchdog.meter.libraryRemoved();
    return this.libraries.delete(name);
  }

  clear(): void {
    for (const name of this.libraries.keys()) this.delete(name);
  }

  info(section: string): InfoFields | undefined {
    if (section !== 'memory') return undefined;
    return { number_of_functions: this.functions.size, number_of_libraries: this.libraries.size };
  }

  /** Each library takes the place of its namesake. */
  private install(incoming: readonly Library[]): void {
    const leaving = new Set(incoming.flatMap(({ name }) => this.libraries.get(name)?.functions ?? []));
    for (const { name } of incoming.flatMap(({ functions }) => functions)) {
      const holder = this.find(name);
      if (holder && !leaving.has(holder)) throw new ReplyError(`ERR Function ${name} already exists`);
    }
    for (const { name } of incoming) this.delete(name);
    for (const library of incoming) {
      this.libraries.set(library.name, library);
      for (const it of library.functions) {
        this.functions.set(it.name.toLowerCase(), it);
        this.longestName = Math.max(this.longestName, it.name.length);
      }
    }
  }
}
