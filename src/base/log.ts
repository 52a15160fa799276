/** The part of pino's interface that the server uses. */
export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(details: { err: unknown }, message: string): void;
}

const ignore = (): void => {};

export const SILENT_LOG: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
