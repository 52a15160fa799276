import { Command, InvalidArgumentError } from 'commander';
import { MAX_PORT } from '../../engine/settings/setting';

/** Where the server is, and who is asking. A URL can give all of it. */
export interface Target {
  readonly host?: string;
  readonly port?: number;
  readonly socket?: string;
  readonly tls?: boolean;
  readonly pass?: string;
  readonly user?: string;
  readonly db?: string;
}

/** All that it takes to connect. */
export interface Reach extends Target {
  readonly url?: string;
  readonly cacert?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly sni?: string;
  readonly insecure?: boolean;
}

export interface Options extends Reach {
  readonly raw?: boolean;
  readonly exitCode?: boolean;
  readonly scan?: boolean;
  readonly pattern: string;
  readonly count: string;
}

/** A failure that ends the client, with a message for its user. */
export class ClientError extends Error {}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new InvalidArgumentError(`A port is a number up to ${MAX_PORT}.`);
}

export function withReachOptions(program: Command): Command {
  return program
    .exitOverride()
    .helpOption('--help', 'print this help')
    .option('-h, --host <host>', "the server's host (default: 127.0.0.1)")
    .option('-p, --port <port>', "the server's port (default: 6379)", parsePort)
    .option('-s, --socket <path>', "the server's Unix socket, in place of host and port")
    .option('-u, --url <url>', 'redis://user:password@host:port/db, or rediss:// or unix://')
    .option('-a, --pass <password>', 'the password; REDISCLI_AUTH keeps it off the command line')
    .option('--user <name>', 'the ACL user')
    .option('-n, --db <number>', 'the database')
    .option('--tls', 'use TLS')
    .option('--cacert <file>', "the authority that the server's certificate must come from")
    .option('--cert <file>', "this client's certificate")
    .option('--key <file>', 'its private key')
    .option('--sni <host>', "the name that the server's certificate must have")
    .option('--insecure', "accept any server's certificate");
}

/** Flags override what the URL says. */
export function withUrl<Flags extends Reach>(flags: Flags): Flags {
  return { ...(flags.url !== undefined && parseUrl(flags.url)), ...flags };
}

function commandLine(): Command {
  const program = new Command('mayflydb cli')
    .description('Runs one command, or those typed at a prompt or given on standard input.')
    .argument('[command...]');
  return withReachOptions(program)
    .option('--scan', 'list the keys, with SCAN')
    .option('--pattern <glob>', 'the keys that --scan lists', '*')
    .option('--count <number>', 'about how many keys --scan asks for at a time', '1000')
    .option('--raw', 'print bare values, as when the output is not a terminal')
    .option('--no-raw', 'print types and quotes, as on a terminal')
    .option('-e, --exit-code', 'stop with status 1 at an error reply')
    .passThroughOptions();
}

/** Throws a `CommanderError` once it has printed a mistake, or the help. */
export function parseArguments(argv: string[]): { options: Options; words: string[] } {
  const program = commandLine().parse(argv, { from: 'user' });
  const flags = program.opts<Options>();
  if (flags.scan && program.args.length > 0) throw new ClientError('--scan takes no command; see --pattern');
  return { options: withUrl(flags), words: program.args };
}

/** The error does not repeat the URL, which may hold a password. */
function parseUrl(text: string): Target {
  // A Unix socket's URL has no host, which `URL` takes only if there is no password either.
  const parts = /^(redis|valkey|unix)(s?):\/\/(?:([^/]*)@)?(.*)$/i.exec(text);
  try {
    const [, scheme, secure, login, rest] = parts as RegExpExecArray;
    const { hostname, port, pathname } = new URL(`redis://${rest}`);
    const common = { tls: secure !== '', ...(login && parseLogin(login)) };
    if (/unix/i.test(scheme)) return { ...common, socket: decodeURIComponent(pathname) };
    const host = hostname.replace(/^\[|\]$/g, '') || undefined;
    return { ...common, host, port: port ? Number(port) : undefined, db: pathname.slice(1) || undefined };
  } catch {
    throw new ClientError('Expected a URL such as redis://user:password@host:port/db');
  }
}

/** As in redis-cli, a login with no colon is a password. */
function parseLogin(login: string): Target {
  const colon = login.indexOf(':');
  const [user, pass] = [login.slice(0, Math.max(colon, 0)), login.slice(colon + 1)].map(decodeURIComponent);
  return { user: user || undefined, pass };
}
