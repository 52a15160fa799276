import type { Client } from '../../engine/client';
import type { Command } from '../../engine/command';
import { MAX_QUICK_EFFORT } from '../../engine/dispatch/dispatcher';
import { wireBytesOf } from '../../engine/shared/wire-bytes';
import type { Args } from '../../resp/args';
import { CommandLog } from './command-log';
import type { Host } from './host';

/** Keeps the requests and replies that were too large, for COMMANDLOG. */
export class LargeTraffic {
  readonly requests: CommandLog;
  readonly replies: CommandLog;
  private requestBytes = Infinity;
  private replyBytes = Infinity;

  constructor(private readonly engine: Host) {
    this.requests = new CommandLog(engine, 'commandlog-large-request-max-len');
    this.replies = new CommandLog(engine, 'commandlog-large-reply-max-len');
    engine.dispatcher.large.add(this.commandWasLarge);
    engine.config.watch('commandlog-request-larger-than', (bytes) => {
      this.requestBytes = bytes < 0 ? Infinity : bytes;
      this.setThreshold();
    });
    engine.config.watch('commandlog-reply-larger-than', (bytes) => {
      this.replyBytes = bytes < 0 ? Infinity : bytes;
      this.setThreshold();
    });
  }

  private setThreshold(): void {
    const { dispatcher } = this.engine;
    const bytes = Math.min(this.requestBytes, this.replyBytes);
    const isLow = bytes <= MAX_QUICK_EFFORT;
    dispatcher.largeBytes = isLow ? 0 : bytes;
    dispatcher.timeEverything('low size', isLow);
  }

  private readonly commandWasLarge = (
    client: Client,
    command: Command,
    args: Args,
    replyBytes: number,
  ): void => {
    if (!client.link) return;
    const requestBytes = wireBytesOf(args);
    if (requestBytes >= this.requestBytes) this.requests.add(client, command, args, requestBytes);
    if (replyBytes >= this.replyBytes) this.replies.add(client, command, args, replyBytes);
  };
}
