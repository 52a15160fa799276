import type { Sighting } from './census';

/** What a source is asked for, and where it hands what it finds. */
export interface Survey {
  /** Undefined for all databases. */
  readonly db: number | undefined;
  /** A glob, as a byte string. */
  readonly pattern: string;
  add(sighting: Sighting): void;
  /** From 0 to 1. */
  progress(share: number): void;
}

/** What a source says of itself, once it is through. */
export interface Origin {
  readonly source: string;
  /** The moment that TTLs count from, in Unix milliseconds. */
  readonly time: number;
  /** False for a server that refuses MEMORY USAGE. */
  readonly hasBytes: boolean;
  /** Keys whose TTL the server would not tell, and its first error. */
  readonly skipped?: { readonly keys: number; readonly error: string };
}
