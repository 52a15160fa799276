import type { ReplyError } from '../base/errors';
import type { Args } from '../resp/args';
import type { Client } from './client';
import type { Flag } from './commands/flags';
import { type Description, type Family, type NamedDescription, Signature } from './commands/signature';

export { DATALESS, Flag } from './commands/flags';

/** `state` is what the command's module has made for this server. */
export type Handler<State = unknown> = (client: Client, args: Args, state: State) => void;

export interface Declaration<State = unknown> extends Description {
  /** Where what a request may do depends on more than its command: on a script's own flags, or on EXEC's queue. */
  readonly flagsFor?: (client: Client, args: Args, state: State) => Flag;
  /** The indexes of secret words, which MONITOR and SLOWLOG hide. The request may be one that fails. */
  readonly redact?: (args: Args, state: State) => readonly number[];
  /** Called if the request may not run. Returns the error to reply with. */
  readonly refused?: (client: Client, error: ReplyError, state: State) => ReplyError;
  readonly run: Handler<State>;
}

export interface Declared<State = unknown> extends Declaration<State>, NamedDescription {}

export function command<State = unknown>(declaration: Declaration<State>): Declared<State> {
  return { ...declaration, nameWords: 1 };
}

/** A command whose name is two words, such as CLIENT ID. Its container, with HELP, comes by itself. */
export function subcommand<State = unknown>(declaration: Declaration<State>): Declared<State> {
  return { ...declaration, nameWords: 2 };
}

/** A command, ready to run. Servers share it, and each request's client leads to its own server's state. */
export class Command extends Signature {
  declare readonly declaration: Declared;
  readonly subcommands: Command[] = [];
  /** Whether it has subcommands. */
  isContainer = false;
  private readonly handler: Handler;
  private readonly moduleId: number;

  constructor(id: number, declaration: Declared, family: Family, parent: Command | undefined) {
    super(id, declaration, family, parent);
    this.handler = declaration.run;
    this.moduleId = family.moduleId;
  }

  run(client: Client, args: Args): void {
    this.handler(client, args, client.moduleStates[this.moduleId]);
  }

  /** The flags that guards judge this request by. */
  flagsFor(client: Client, args: Args): Flag {
    return this.declaration.flagsFor?.(client, args, client.moduleStates[this.moduleId]) ?? this.flags;
  }

  secretsIn(client: Client, args: Args): readonly number[] {
    return this.declaration.redact?.(args, client.moduleStates[this.moduleId]) ?? [];
  }

  /** What to reply when the request may not run. */
  refuse(client: Client, error: ReplyError): ReplyError {
    return this.declaration.refused?.(client, error, client.moduleStates[this.moduleId]) ?? error;
  }
}
