export interface ScriptingOffer {
  /** Undefined while no script has been seen. */
  readonly loaded?: {
    /** Throws BUSY if a script is running. */
    assertIdle(): void;
  };
}
