// A module whose code is loaded on first use, synchronously. What clients can see before then is in its manifest.

import { once } from '../../base/once';
import type { ValueType } from '../../store/entries/value-type';
import type { RecordKind } from '../../store/rdb/codec';
import type { Declaration, Declared, Handler } from '../command';
import { defineModule, type EngineFor, type Module } from '../module';
import type { ModuleDeclaration } from './declaration';

/** A lazy module's state in one server. */
export class Lazy<State> {
  /** Undefined until something needs it. */
  loaded: State | undefined = undefined;

  constructor(private readonly create: () => State) {}

  get(): State {
    this.loaded ??= this.create();
    return this.loaded;
  }
}

/** A command of a manifest. Its handler is the implementation's of the same name. */
export interface Deferred<State = unknown> extends Omit<Declared<Lazy<State>>, 'run'> {
  readonly run?: undefined;
}

export function lazyCommand<State = unknown>(
  declaration: Omit<Declaration<Lazy<State>>, 'run'>,
): Deferred<State> {
  return { ...declaration, nameWords: 1 };
}

export function lazySubcommand<State = unknown>(
  declaration: Omit<Declaration<Lazy<State>>, 'run'>,
): Deferred<State> {
  return { ...declaration, nameWords: 2 };
}

type Commands<State> = Readonly<Record<string, Deferred<State> | Declared<Lazy<State>>>>;
type Loaded = 'types' | 'create' | 'stop' | 'resetStats';

/** A module's declaration, less what needs its code. A command that has a `run` here may do without that code. */
export interface Manifest<State, Table, Listed>
  extends Omit<ModuleDeclaration<Lazy<State>, Table, never, never>, Loaded | 'commands'> {
  readonly commands: Listed;
  /**
   * The kinds of record that its types read from snapshots, module types among them. Meeting one loads the module.
   * The settings of a module that has this list, even an empty one, are kept in `Storage.limits`.
   */
  readonly objectTypes?: readonly RecordKind[];
}

export interface Implementation<State, Table, Offers, Listed> {
  readonly types?: readonly ValueType[];
  readonly handlers: {
    readonly [Name in keyof Listed as Listed[Name] extends { readonly run: object } ? never : Name]: Handler<
      NoInfer<State>
    >;
  };
  readonly create?: (engine: EngineFor<Table>, offers: Offers) => State;
  readonly stop?: (state: NoInfer<State>) => Promise<void> | void;
  readonly resetStats?: (state: NoInfer<State>) => void;
}

/** `load` is a `require` of the implementation's file, which the build makes a bundle of its own. */
export function lazyModule<State, Listed extends Commands<State>, Table = object, Offers = object>({
  load,
  manifest: { objectTypes, commands, ...manifest },
}: {
  readonly load: () => Implementation<State, NoInfer<Table>, Offers, NoInfer<Listed>>;
  readonly manifest: Manifest<NoInfer<State>, Table, Listed>;
}): Module<Lazy<State>, Table, Offers> {
  // Kept, since under Jest a second `require` may run the file again.
  const code = once(load);
  const deferTo = (name: string): Handler<Lazy<State>> => {
    let handler: Handler<State> | undefined;
    return (client, args, state) => {
      handler ??= (code().handlers as Record<string, Handler<State>>)[name];
      handler(client, args, state.get());
    };
  };
  const runnable = Object.entries(commands).map(([name, it]) => [
    name,
    { ...it, run: it.run ?? deferTo(name) },
  ]);

  return defineModule<Lazy<State>, Table, Offers>({
    ...manifest,
    types: objectTypes && [],
    commands: Object.fromEntries(runnable),
    create(engine, offers) {
      const lazy = new Lazy(() => {
        const { create, types = [] } = code();
        const state = create ? create(engine, offers) : ({} as State);
        engine.types.add(types);
        return state;
      });
      for (const objectType of objectTypes ?? []) engine.types.expect(objectType, () => lazy.get());
      return lazy;
    },
    stop: ({ loaded }) => (loaded === undefined ? undefined : code().stop?.(loaded)),
    resetStats: ({ loaded }) => (loaded === undefined ? undefined : code().resetStats?.(loaded)),
  });
}
