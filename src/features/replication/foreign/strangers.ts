import type { Host } from '../host';
import type { Introduction } from '../introduction';
import { Release, VERSION_PATTERN } from './release';

/** Tells which replicas are Redis or Valkey, and of what version. */
export class Strangers {
  /** The Redis that this server last took a snapshot from, which is its replica after a failover. */
  private formerPrimary: { readonly addresses: readonly string[]; readonly version: string } | undefined;

  constructor(private readonly config: Host['config']) {}

  /** Each address is `host:port`. */
  notePrimary(addresses: readonly string[], aux: ReadonlyMap<string, string>): void {
    const version = aux.get('redis-ver') ?? '';
    const isRedis = VERSION_PATTERN.test(version) && !aux.has('mayfly-ver');
    this.formerPrimary = isRedis ? { addresses, version } : undefined;
  }

  /** Undefined for one that takes everything: Mayfly, or a tool such as redis-cli, which names no port. */
  identify(introduction: Introduction, host: string): Release | undefined {
    const { isMayfly, port, valkeyVersion, leastRedisVersion } = introduction;
    if (isMayfly || port === 0) return undefined;
    if (valkeyVersion) return new Release('Valkey', valkeyVersion);
    const stated = this.config.get('repl-redis-version');
    const { addresses = [], version = '' } = this.formerPrimary ?? {};
    const guessed = addresses.includes(`${host}:${port}`) ? version : leastRedisVersion;
    return new Release(
      'Redis',
      stated === 'auto' ? guessed : stated,
      true,
      this.config.get('repl-redis-modules'),
    );
  }
}
