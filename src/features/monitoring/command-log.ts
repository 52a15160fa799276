import type { Client } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import type { Args } from '../../resp/args';
import type { Host } from './host';
import { abridgedWords } from './shown-words';

type LengthSetting = 'slowlog-max-len' | `commandlog-large-${'request' | 'reply'}-max-len`;

export interface LoggedCall {
  readonly id: number;
  readonly timeSeconds: number;
  /** Microseconds or bytes. */
  readonly amount: number;
  readonly words: readonly string[];
  /** Before they were cut. */
  readonly wordCount: number;
  readonly address: string;
  readonly clientName: string;
}

/** The latest commands that passed some threshold. */
export class CommandLog {
  /** By id. Those from `oldestId` up to `nextId` are all here. */
  private readonly calls = new Map<number, LoggedCall>();
  private oldestId = 0;
  private nextId = 0;

  constructor(
    private readonly engine: Host,
    private readonly lengthSetting: LengthSetting,
  ) {}

  get length(): number {
    return this.calls.size;
  }

  /** Returns whether the command is one that is logged. */
  add(client: Client, command: Command, args: Args, amount: number): boolean {
    // A command that waits for keys is logged when it is served.
    if (command.flags & Flag.SkipSlowlog || client.wait?.isUnserved) return false;
    const { config, keyspace } = this.engine;
    const id = this.nextId++;
    this.calls.set(id, {
      id,
      timeSeconds: Math.floor(keyspace.now / 1000),
      amount,
      words: abridgedWords(args, command.secretsIn(client, args), {
        words: config.get('slowlog-entry-max-argc'),
        wordBytes: config.get('slowlog-entry-max-string-len'),
      }),
      wordCount: args.count,
      address: client.caller.link?.address ?? '',
      clientName: client.caller.name,
    });
    this.trim(config.get(this.lengthSetting));
    return true;
  }

  /** The newest first. */
  latest(count: number): LoggedCall[] {
    const length = Math.min(count, this.length);
    return Array.from({ length }, (_, age) => this.calls.get(this.nextId - 1 - age) as LoggedCall);
  }

  trim(maxLength: number): void {
    while (this.calls.size > maxLength) this.calls.delete(this.oldestId++);
  }
}
