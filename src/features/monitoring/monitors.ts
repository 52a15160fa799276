import { quote } from '../../base/bytes/quoting';
import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Args } from '../../resp/args';
import { MAX_REPLY_BYTES } from '../../resp/writer';
import type { Host } from './host';
import { abridgedWords, shownWords } from './shown-words';

const NO_KEYSPACE = new ReplyError("ERR Replica can't interact with the keyspace");
/** A longer request is abridged: quoting it would hold up every client. */
const MAX_SHOWN_BYTES = 1024 * 1024;
const FRAMING_BYTES = 3;

/** The clients that are shown every command. */
export class Monitors {
  readonly clients = new Set<Client>();

  constructor(private readonly engine: Host) {
    engine.hooks.reset.add((client) => {
      if (this.clients.delete(client)) this.attach();
    });
  }

  add(client: Client): void {
    this.clients.add(client);
    this.attach();
  }

  private attach(): void {
    const { calling, called, guards } = this.engine.dispatcher;
    const isOn = this.clients.size > 0;
    calling.toggle(this.calling, isOn);
    called.toggle(this.called, isOn);
    guards.toggle(Stage.Role, this.guard, isOn);
  }

  private readonly guard: Guard = (client, { flags }) => {
    if (flags & (Flag.ReadOnly | Flag.Write | Flag.MayReplicate) && this.clients.has(client))
      throw NO_KEYSPACE;
  };

  /** Commands that skip the usual showing run scripts, and come before the calls that those make. */
  private readonly calling = (client: Client, command: Command, args: Args): void => {
    if (command.flags & Flag.SkipMonitor) this.show(client, command, args);
  };

  private readonly called = (client: Client, command: Command, args: Args): void => {
    const isRetry = client.wait?.request?.args === args;
    if (!(command.flags & (Flag.SkipMonitor | Flag.Admin)) && !isRetry) this.show(client, command, args);
  };

  private show(client: Client, command: Command, args: Args): void {
    if (client.kind === 'log') return;
    const { keyspace, dispatcher } = this.engine;
    const words = (args.byteLength + args.count > MAX_SHOWN_BYTES ? abridgedWords : shownWords)(
      args,
      command.secretsIn(client, args),
    );
    const time = `${(keyspace.now / 1000).toFixed(3)}000`;
    const line = `${time} [${client.db.id} ${originOf(client)}] ${words.map(quote).join(' ')}`;
    for (const monitor of this.clients) {
      const writer = dispatcher.pushesTo(monitor);
      if (writer.length + line.length + FRAMING_BYTES > MAX_REPLY_BYTES) monitor.disconnect();
      else writer.simple(line);
    }
  }
}

function originOf({ kind, link }: Client): string {
  return kind === 'script' ? 'lua' : (link?.address ?? kind);
}
