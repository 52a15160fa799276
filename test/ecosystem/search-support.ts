import { Embeddings } from '@langchain/core/embeddings';
import { createClient } from 'redis4';
import { onTestFinished } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { startMayfly } from '../support/servers';

const TOPICS = ['cat', 'dog', 'fish', 'bird'];

/** Made up: a text points toward the animals that it names. */
export class AnimalEmbeddings extends Embeddings {
  dims = TOPICS.length;

  constructor() {
    super({});
  }

  async embedQuery(text) {
    return TOPICS.map((topic, at) => text.split(topic).length - 1 + (at + 1) / 100);
  }

  embedDocuments(texts) {
    return Promise.all(texts.map((text) => this.embedQuery(text)));
  }
}

/** A server on a manual clock, where a slow machine runs no query out of time. */
export async function startTimed() {
  const clock = new ManualClock(Date.UTC(2030, 0, 1));
  const { port } = await startMayfly({ 'search-timeout': 0 }, { clock });
  return { url: `redis://127.0.0.1:${port}`, pass: (seconds) => clock.set(clock.now() + seconds * 1000) };
}

/** These libraries take a client of node-redis 4. */
export async function connectV4(url) {
  const client = await createClient({ url }).connect();
  onTestFinished(() => client.disconnect());
  return client;
}
