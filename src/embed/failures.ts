import { ReplyError } from '../base/errors';
import type { Client } from '../engine/client';
import type { Command } from '../engine/command';
import { type Guard, Stage } from '../engine/dispatch/guards';
import type { Engine } from '../engine/engine';
import type { Args } from '../resp/args';
import type { CommandMatcher, Failure } from './api';
import { isApp } from './caller';
import { describeRequest } from './command-events';

type Test = (client: Client, command: Command, args: Args) => boolean;

interface Rule {
  readonly matches: Test;
  readonly error: ReplyError;
  readonly times: number;
  count: number;
}

/** Answers chosen commands with an error. Where several rules match, the oldest does. */
export class Failures {
  private readonly rules = new Set<Rule>();

  constructor(private readonly engine: Engine) {}

  add(matcher: CommandMatcher, error: string, times: number): Failure {
    if (typeof error !== 'string' || error === '')
      throw new TypeError("Expected an error such as 'ERR oops'");
    if (times !== Infinity && !(Number.isInteger(times) && times > 0)) {
      throw new RangeError(`Expected a positive whole number of times, not ${String(times)}`);
    }
    const reply = new ReplyError(Buffer.from(error).toString('latin1'));
    const rule: Rule = { matches: this.testFor(matcher), error: reply, times, count: 0 };
    this.rules.add(rule);
    this.engine.dispatcher.guards.toggle(Stage.Availability, this.guard, true);
    return {
      get count() {
        return rule.count;
      },
      clear: () => this.remove(rule),
    };
  }

  clear(): void {
    for (const rule of this.rules) this.remove(rule);
  }

  private remove(rule: Rule): void {
    this.rules.delete(rule);
    this.engine.dispatcher.guards.toggle(Stage.Availability, this.guard, this.rules.size > 0);
  }

  private readonly guard: Guard = (client, command, args) => {
    // A script's calls and a blocked command's second try are not requests.
    if (!isApp(client) || client.wait) return;
    for (const rule of this.rules) {
      if (!rule.matches(client, command, args)) continue;
      if (++rule.count === rule.times) this.remove(rule);
      throw rule.error;
    }
  };

  private testFor(matcher: CommandMatcher): Test {
    if (typeof matcher === 'function') {
      return (client, _command, args) => {
        try {
          return matcher(describeRequest(client, args));
        } catch (error) {
          throw new ReplyError(`ERR the matcher given to faults.fail threw ${String(error)}`);
        }
      };
    }
    const named = [matcher].flat().map((name) => {
      const command = this.engine.registry.named(name.replace(' ', '|'));
      if (!command) throw new TypeError(`Unknown command '${name}'`);
      return command;
    });
    return (_client, command) => named.some((it) => it === command || it === command.parent);
  }
}
