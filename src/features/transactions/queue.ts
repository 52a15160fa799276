import type { Client, Transaction } from '../../engine/client';
import { DATALESS, Flag } from '../../engine/command';
import type { Signature } from '../../engine/commands/signature';
import type { RequestQueue, RequestReader } from '../../engine/dispatch/request-queue';
import type { Args } from '../../resp/args';

const CONSEQUENCES = Flag.Write | Flag.MayReplicate | Flag.DenyOom;

/** The commands between MULTI and EXEC. */
export class CommandQueue implements Transaction {
  /** What any queued command may do, and the states in which all of them may run. */
  flags: Flag = DATALESS;
  /** A command was refused, so EXEC will be too. */
  hasFailed = false;
  /** EXEC is running the commands. */
  isRunning = false;
  private reader: RequestReader | undefined = undefined;

  constructor(
    private readonly client: Client,
    readonly requests: RequestQueue,
    readonly words: Args,
  ) {}

  get bytes(): number {
    return this.requests.bytes;
  }

  get running(): Signature | undefined {
    return this.reader?.command;
  }

  /** Starts EXEC. */
  run(): RequestReader {
    this.isRunning = true;
    this.reader = this.requests.read(this.words);
    return this.reader;
  }

  queue(command: Signature, args: Args, flags: Flag): void {
    if (!this.hasFailed) {
      this.requests.add(command, args);
      this.flags = ((this.flags | flags) & CONSEQUENCES) | (this.flags & flags & DATALESS);
    }
    this.client.reply.simple('QUEUED');
  }

  fail(): void {
    this.hasFailed = true;
  }
}

/** Only this module gives a client a transaction. */
export function queueOf({ transaction }: Client): CommandQueue | undefined {
  return transaction as CommandQueue | undefined;
}
