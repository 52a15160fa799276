import type { ValueType } from '../../store/entries/value-type';
import type { Dataset } from '../../store/rdb/loader';
import type { SnapshotOptions } from '../../store/rdb/records';
import type { Client } from '../client';
import type { Declared, Handler } from '../command';
import type { Config } from '../settings/config';
import type { Settings, ValuesOf } from '../settings/setting';

/** Fields of INFO or CLIENT LIST, with text as byte strings. */
export type Fields = Readonly<Record<string, string | number>>;

/** What becomes of what a module has when it is given a snapshot's: it goes, its namesakes go, or a clash fails. */
export type RestorePolicy = 'flush' | 'replace' | 'append';

/** What a module keeps in snapshots, besides keys. */
export interface SnapshotPart<State> {
  /** Its share of a snapshot that starts now. Several modules' aux fields and aux records add up. */
  readonly save: (state: State) => Partial<SnapshotOptions>;
  /** The module types whose aux records it reads. A snapshot with data of any other is refused. */
  readonly auxTypes?: readonly string[];
  /** Reads its share, or throws an `RdbError`. Nothing changes until what it returns is called. */
  readonly restore?: (state: State, dataset: Dataset, policy: RestorePolicy) => (() => void) | undefined;
}

/** What clients find in MODULE LIST, where they look for the name of Redis's module. */
export interface Listing {
  readonly name: string;
  readonly version: number;
  /** Whether Redis's module names its commands in upper case, which shows in errors about arity. */
  readonly hasUpperCaseNames?: boolean;
}

/** All that a type or a feature adds to a server. Servers share it; what is one server's own is its `State`. */
export interface ModuleDeclaration<State, Table, Offers, Host> {
  readonly name: string;
  /** The types that it stores. The settings of a module that has this are kept in `Storage.limits`. */
  readonly types?: readonly ValueType[];
  readonly settings?: Table;
  /** Settings that are accepted for Redis's sake, unless a module has them. */
  readonly foreignSettings?: () => Settings;
  readonly commands?: Readonly<Record<string, Declared<NoInfer<State>>>>;
  /** Its commands' group in COMMAND DOCS. The default is its name. */
  readonly group?: string;
  /** Its commands' ACL categories, unless they give their own. */
  readonly categories?: readonly string[];
  /** By the section's title. */
  readonly info?: Readonly<Record<string, (state: NoInfer<State>) => Fields | undefined>>;
  /** What it adds to a client's line in CLIENT LIST. */
  readonly clientFields?: (state: NoInfer<State>, client: Client) => Fields;
  /** By letter, whether the client has the flag. */
  readonly clientFlags?: (state: NoInfer<State>, client: Client) => Readonly<Record<string, unknown>>;
  /** Subcommands of DEBUG, by their word in upper case. */
  readonly debug?: Readonly<Record<string, Handler<NoInfer<State>>>>;
  readonly snapshot?: SnapshotPart<NoInfer<State>>;
  readonly listing?: Listing;

  /** Adjusts the settings, before anything is made from them. */
  readonly configure?: (config: Config<ValuesOf<NoInfer<Table>>>) => void;
  /** Makes one server's state, which attaches itself to the engine's hooks and guards while it has work to do. */
  readonly create?: (engine: Host, offers: Offers) => State;
  /** Runs before the server is ready: in the order of the list, once every module has been created. */
  readonly start?: (state: NoInfer<State>) => Promise<void> | void;
  /** Must leave no timer or open file behind. Modules stop in reverse order. */
  readonly stop?: (state: NoInfer<State>) => Promise<void> | void;
  /** For CONFIG RESETSTAT. */
  readonly resetStats?: (state: NoInfer<State>) => void;
}

/** A module in a server's list, whatever its state is. */
// biome-ignore lint/suspicious/noExplicitAny: the state is both made and taken, so no other type stands for all.
export interface ListedModule<Table = any> extends ModuleDeclaration<any, Table, object, never> {
  /** The modules whose states it is handed, by the names that it knows them by. */
  readonly providers?: Readonly<Record<string, { readonly name: string }>>;
}

/** A module whose state is this offer. */
export interface Provider<Offer> {
  readonly name: string;
  readonly create?: (engine: never, offers: never) => Offer;
}
