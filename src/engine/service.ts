import type { Engine } from './engine';

/** Fields of INFO, with text as byte strings. */
export type InfoFields = Readonly<Record<string, string | number>>;

/**
 * A feature with state of its own: scripting, persistence, ACL. `engine.service(Class)` makes it on first use,
 * and it attaches itself through the engine's hooks, guards and settings.
 */
export interface Service {
  /** Runs before the server is ready, for the services that `Server` lists. */
  start?(): Promise<void> | void;
  /** Must leave no timer or open file behind. */
  stop?(): Promise<void> | void;
  /** Its fields in a section of INFO, whose name is given in lower case. */
  info?(section: string): InfoFields | undefined;
  /** For CONFIG RESETSTAT. */
  resetStats?(): void;
}

export type ServiceClass<Instance extends object> = new (engine: Engine) => Instance;
