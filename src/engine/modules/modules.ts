import type { Args } from '../../resp/args';
import type { Dataset } from '../../store/rdb/loader';
import type { SnapshotOptions } from '../../store/rdb/records';
import type { Client } from '../client';
import type { Catalog } from './catalog';
import type { Fields, ListedModule, Listing, Provider, RestorePolicy } from './declaration';

/** What the modules have declared, put together for the features that show or store it. */
export interface Contributions {
  readonly listings: Listing[];
  /** The titles of the sections of INFO that any module has. */
  readonly infoSections: string[];
  info(section: string): Fields;
  clientFields(client: Client): Fields;
  clientFlags(client: Client): Readonly<Record<string, unknown>>;
  /** By word. */
  readonly debugCommands: Map<string, (client: Client, args: Args) => void>;
  /** For a snapshot that starts now. */
  saveSnapshot(): Partial<SnapshotOptions>;
  knowsAuxType(name: string): boolean;
  /** Gives each module its share of a snapshot. If one refuses, with an `RdbError`, none has changed. */
  restoreSnapshot(dataset: Dataset, policy: RestorePolicy): void;
}

/** One server's modules, and their life from creation to the end. */
export class Modules implements Contributions {
  /** By the module's place in the list. */
  readonly states: unknown[] = [];

  private readonly list: readonly ListedModule[];

  constructor(readonly catalog: Catalog) {
    this.list = catalog.modules;
  }

  get listings(): Listing[] {
    return this.list.flatMap(({ listing }) => listing ?? []);
  }

  get infoSections(): string[] {
    return [...new Set(this.list.flatMap(({ info = {} }) => Object.keys(info)))];
  }

  get debugCommands(): Map<string, (client: Client, args: Args) => void> {
    const commands = new Map<string, (client: Client, args: Args) => void>();
    this.each(({ debug = {} }, state) => {
      for (const [word, run] of Object.entries(debug))
        commands.set(word, (client, args) => run(client, args, state));
    });
    return commands;
  }

  info(section: string): Fields {
    return Object.assign({}, ...this.each(({ info }, state) => info?.[section]?.(state)));
  }

  clientFields(client: Client): Fields {
    return Object.assign({}, ...this.each(({ clientFields }, state) => clientFields?.(state, client)));
  }

  clientFlags(client: Client): Readonly<Record<string, unknown>> {
    return Object.assign({}, ...this.each(({ clientFlags }, state) => clientFlags?.(state, client)));
  }

  saveSnapshot(): Partial<SnapshotOptions> {
    const parts = this.each(({ snapshot }, state) => snapshot?.save(state));
    return Object.assign({}, ...parts, {
      aux: Object.assign({}, ...parts.map((part) => part?.aux)),
      auxRecords: parts.flatMap((part) => part?.auxRecords ?? []),
    });
  }

  knowsAuxType(name: string): boolean {
    return this.list.some(({ snapshot }) => snapshot?.auxTypes?.includes(name));
  }

  restoreSnapshot(dataset: Dataset, policy: RestorePolicy): void {
    const commits = this.each(({ snapshot }, state) => snapshot?.restore?.(state, dataset, policy));
    for (const commit of commits) commit?.();
  }

  /** `defineModule` has checked that each module can take the engine, and `using` that it can take its offers. */
  create(engine: object): void {
    const { list, states, catalog } = this;
    for (const { create } of list)
      states.push(create?.(engine as never, this.offersFor(catalog.providers[states.length])));
  }

  async start(): Promise<void> {
    const { list, states } = this;
    for (let id = 0; id < list.length; id++) if (list[id].start) await list[id].start?.(states[id]);
  }

  async stop(): Promise<void> {
    const { list, states } = this;
    for (let id = list.length - 1; id >= 0; id--) if (list[id].stop) await list[id].stop?.(states[id]);
  }

  resetStats(): void {
    this.each(({ resetStats }, state) => resetStats?.(state));
  }

  /** For whoever made the list. Modules see only `Contributions`, and so cannot look each other up. */
  stateOf<State>(module: Provider<State>): State {
    return this.states[this.catalog.idOf(module)] as State;
  }

  private offersFor(providers: Catalog['providers'][number]): object {
    const offers: Record<string, unknown> = {};
    for (const [role, id] of providers) offers[role] = this.states[id];
    return offers;
  }

  private each<Result>(visit: (module: ListedModule, state: unknown) => Result): Result[] {
    return this.list.map((module, id) => visit(module, this.states[id]));
  }
}
