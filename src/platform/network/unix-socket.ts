import { once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { connect, type Server } from 'node:net';

/** Node would cut a longer one short without a word. */
const MAX_PATH_BYTES = process.platform === 'linux' ? 107 : 103;

/** Takes the place of a socket that a crashed server left, but never of a live one or of another kind of file. */
export async function listenOnPath(
  server: Server,
  path: string,
  mode: number,
  backlog: number,
): Promise<void> {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES)
    throw new Error(`the path is over ${MAX_PATH_BYTES} bytes long`);
  if (lstatSync(path, { throwIfNoEntry: false })?.isSocket() && (await isAbandoned(path))) rmSync(path);
  await once(server.listen({ path, backlog }), 'listening');
  if (mode !== 0) chmodSync(path, mode);
}

async function isAbandoned(path: string): Promise<boolean> {
  const probe = connect(path);
  try {
    await once(probe, 'connect');
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
  } finally {
    probe.destroy();
  }
}
