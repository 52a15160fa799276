// What snapshots and the log have in common.

import { ReplyError } from '../../base/errors';
import { Flag } from '../../engine/command';
import type { Guard } from '../../engine/dispatch/guards';
import type { Config } from '../../engine/settings/config';
import { reasonOf, replyErrorOf } from '../../engine/shared/failures';
import { RdbError, type Steps } from '../../store/rdb/format';
import { FileSource } from './files';
import type { Host } from './host';

export const MEMORY_ONLY = "this server keeps its data in memory only; set 'dir' to let it use the disk";
/** How long a failed save or rewrite waits before it is tried again. */
export const RETRY_MS = 5000;
/** The aux field by which a snapshot says whether the log was on when it was saved. */
export const LOGGED_FIELD = 'appendonly';

export function requireFolder(config: Config): string {
  const folder = config.get('dir');
  if (folder === '') throw new ReplyError(`ERR ${MEMORY_ONLY}`);
  return folder;
}

/** For a command that uses the disk: what goes wrong there is told to the client. */
export function replyingWithFailure(action: () => void): void {
  try {
    action();
  } catch (error) {
    throw error instanceof ReplyError ? error : replyErrorOf(`ERR ${reasonOf(error)}`);
  }
}

/** Refuses writes, and PING too, so that health checks notice. A primary's stream must go on. */
export function refusingWrites(refusal: () => ReplyError): Guard {
  return (client, command, args) => {
    if (client.caller.kind === 'primary') return;
    if (command.flagsFor(client, args) & Flag.Write || command.name === 'ping') throw refusal();
  };
}

/** For when the latest writes will never be saved: a reply that has not left yet may acknowledge one. */
export function dropUnsentReplies({ clients }: Host): void {
  for (const client of clients.values()) {
    if (client.kind === 'normal' && client.reply.length > 0) client.link?.destroy();
  }
}

/** A file that cannot be loaded. The message is complete. */
export class LoadError extends Error {
  constructor(path: string, reason: string, offset?: number) {
    super(`Cannot load ${path}${offset === undefined ? '' : ` at offset ${offset}`}: ${reason}`);
  }
}

/** Keeps a file open for some steps, and turns whatever goes wrong into a `LoadError`. */
export function* readFile(path: string, read: (source: FileSource) => Steps): Steps {
  let source: FileSource | undefined;
  try {
    source = new FileSource(path);
    yield* read(source);
  } catch (error) {
    if (error instanceof LoadError) throw error;
    throw new LoadError(path, reasonOf(error), error instanceof RdbError ? error.offset : undefined);
  } finally {
    source?.close();
  }
}
