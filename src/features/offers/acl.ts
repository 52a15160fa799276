import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import type { Command } from '../../engine/command';
import type { Args } from '../../resp/args';

/** Who clients are, and what they may do. */
export interface AclOffer {
  /** Whether the default user has no password. */
  readonly needsNoPassword: boolean;
  hasUser(name: string): boolean;
  /** Throws the refusal. `word` is the command's name, for the log. */
  logIn(client: Client, name: string, password: string, word: string): void;
  /** Lets the other nodes of a cluster log in as "internal connection", with the secret that they share. */
  admitNodes(secret: () => string): void;
  /** As the first enabled user among the names in a verified certificate. With none, the client stays as it is. */
  logInByCertificate(client: Client, names: readonly string[]): void;
  /** Whether the client may make this well-formed request. Nothing is logged. */
  permits(client: Client, command: Command, args: Args): boolean;
  /** Whether the client may make this request, and read any key on the way, as SORT's patterns do. */
  permitsReadingAllKeys(client: Client, command: Command, args: Args): boolean;
  /** In every database. */
  readsAllKeys(client: Client): boolean;
  /** The key is a byte string. */
  mayRead(client: Client, databaseId: number, key: string): boolean;
  /** Whether the client may read every key that starts with this byte string, and with `forWrite` write it too. */
  mayUsePrefix(client: Client, databaseId: number, prefix: string, forWrite: boolean): boolean;
  /** Which keys the client may read through this request, which names none. Undefined for all. */
  keyFilter(client: Client, command: Command, args: Args): ((key: Slice) => boolean) | undefined;
  /** In the order that Redis lists them. */
  categoriesOf(command: Command): string[];
  /** For CONFIG REWRITE: by directive, the lines that give the users as they are. */
  configLines(): Readonly<Record<string, readonly string[]>>;
}
