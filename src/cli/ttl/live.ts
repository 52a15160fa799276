// Reads a running server with SCAN, a batch at a time. Nothing that it sends writes, or counts as a use of a key.

import type { Reply, Request, RespClient } from '../../resp/client';
import { ClientError, type Reach } from '../client/options';
import { connectTo, labelOf, replyOrEnd } from '../client/remote';
import type { Origin, Survey } from './source';

const SCAN_COUNT = 500;
const NO_TTL = '-1';
const NO_KEY = '-2';

export async function surveyServer(reach: Reach, survey: Survey): Promise<Origin> {
  const remote = await connectTo(reach);
  try {
    return { source: labelOf(reach), ...(await new ServerReader(remote, survey).read(reach)) };
  } finally {
    remote.close();
  }
}

class ServerReader {
  private time = 0;
  private hasBytes = true;
  private skipped: Origin['skipped'];

  constructor(
    private readonly remote: RespClient,
    private readonly survey: Survey,
  ) {}

  async read({ user, pass = process.env.REDISCLI_AUTH }: Reach): Promise<Omit<Origin, 'source'>> {
    if (pass !== undefined) await this.require('AUTH', ...(user ? [user] : []), pass);
    const sizes = await this.databaseSizes();
    const total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
    this.time = timeIn((await this.ask([['TIME']]))[0]);
    let scanned = 0;
    for (const db of sizes.keys()) {
      // A new connection is in database 0, which comes first. Proxies and cluster nodes may refuse SELECT.
      if (db !== 0) await this.require('SELECT', db);
      let cursor = '0';
      do {
        const pattern = Buffer.from(this.survey.pattern, 'latin1');
        const page = await this.require('SCAN', cursor, 'MATCH', pattern, 'COUNT', SCAN_COUNT);
        const [next, keys] = page as [Buffer, Buffer[]];
        await this.inspect(keys);
        cursor = String(next);
        scanned += Math.max(keys.length, SCAN_COUNT);
        this.survey.progress(scanned / total);
      } while (cursor !== '0');
    }
    return { time: this.time, hasBytes: this.hasBytes, skipped: this.skipped };
  }

  private async databaseSizes(): Promise<Map<number, number>> {
    const { db } = this.survey;
    const [info] =
      db === undefined ? [await this.require('INFO', 'keyspace')] : await this.ask([['INFO', 'keyspace']]);
    const lines = [...String(info).matchAll(/^db(\d+):keys=(\d+)/gm)];
    const sizes = new Map(lines.map(([, id, keys]) => [Number(id), Number(keys)]));
    return db === undefined ? sizes : new Map([[db, sizes.get(db) ?? Infinity]]);
  }

  private async inspect(keys: readonly Buffer[]): Promise<void> {
    if (keys.length === 0) return;
    const requests = keys.map((key): Request => ['PTTL', key]);
    const [now, ...ttls] = await this.ask([['TIME'], ...requests]);
    const sizes = this.hasBytes ? await this.ask(keys.map((key) => ['MEMORY', 'USAGE', key])) : [];
    const elapsedMs = timeIn(now) - this.time;
    for (const [i, key] of keys.entries()) {
      const [ttl, size] = [ttls[i], sizes[i]];
      if (ttl instanceof Error)
        this.skipped = { keys: (this.skipped?.keys ?? 0) + 1, error: this.skipped?.error ?? ttl.message };
      if (ttl instanceof Error || ttl === NO_KEY) continue;
      if (size instanceof Error) this.hasBytes = false;
      const ttlMs = ttl === NO_TTL ? undefined : elapsedMs + Number(ttl);
      this.survey.add({ key: key.toString('latin1'), bytes: Number(size) || 0, ttlMs });
    }
  }

  private async require(...request: Request): Promise<Reply> {
    const [reply] = await this.ask([request]);
    if (reply instanceof Error) throw new ClientError(`${request[0]} failed: ${reply.message}`);
    return reply;
  }

  private async ask(requests: readonly Request[]): Promise<Reply[]> {
    this.remote.send(requests);
    const replies: Reply[] = [];
    while (replies.length < requests.length) {
      const reply = await replyOrEnd(this.remote);
      if (reply === undefined) throw new ClientError('The server closed the connection');
      replies.push(reply);
    }
    return replies;
  }
}

/** From TIME's reply. This machine's clock stands in for a server that refuses it. */
function timeIn(reply: Reply): number {
  return Array.isArray(reply) ? Number(reply[0]) * 1000 + Math.floor(Number(reply[1]) / 1000) : Date.now();
}
