import type { Engine } from './engine';
import type { ListedModule, ModuleDeclaration, Provider } from './modules/declaration';
import type { Config } from './settings/config';
import type { CoreValues } from './settings/core';
import type { ValuesOf } from './settings/setting';

/** Some parts of the engine, and a view of the settings that has the core's and those of the table. */
export type Uses<Part extends keyof Engine, Table = unknown> = Pick<Engine, Part> & {
  readonly config: Config<ValuesOf<Table>>;
};

/** The most that a module can be handed of the engine. */
export type EngineFor<Table> = Uses<Exclude<keyof Engine, 'config' | 'stop'>, Table>;

export interface Module<State, Table, Offers>
  extends ModuleDeclaration<State, Table, Offers, EngineFor<Table>> {
  /** For the list of modules: names those whose offers this one is handed. They must come before it. */
  using(providers: { readonly [Role in keyof Offers]: Provider<Offers[Role]> }): ListedModule<Table>;
}

export function defineModule<State = undefined, Table = object, Offers = object>(
  declaration: ModuleDeclaration<State, Table, Offers, EngineFor<NoInfer<Table>>>,
): Module<State, Table, Offers> {
  return { ...declaration, using: (providers) => ({ ...declaration, providers }) as ListedModule };
}

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (
  member: infer All,
) => void
  ? All
  : never;

/** The type of each setting of these modules, by name. */
export type SettingValuesOf<Modules extends readonly { readonly settings?: unknown }[]> = CoreValues &
  ValuesOf<Intersection<TableOf<Modules[number]>>>;

type TableOf<Listed> = Listed extends { readonly settings?: infer Table } ? Table : never;
