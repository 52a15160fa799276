import type { Client } from '../engine/client';
import type { Args } from '../resp/args';
import type { CommandEvent } from './api';

export function describeRequest(client: Client, request: Args): CommandEvent {
  const buffers = request.range(1).map((word) => Buffer.from(word.view()));
  return {
    name: request.text(0).toUpperCase(),
    args: buffers.map(String),
    buffers,
    db: client.db.id,
    clientId: client.id,
  };
}
