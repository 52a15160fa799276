// Which servers read what. Redis and Valkey share the format up to version 11. From there each has version numbers
// of its own, and its own meanings for the object types from 22 on and for the opcodes below 244.

/** The oldest format that has a form. Each but the last two is an RDB version. */
export enum Format {
  /** Redis 7.2, and every Valkey. */
  Common = 11,
  Redis7_4 = 12,
  Redis8_6 = 13,
  Redis8_8 = 14,
  Redis8_10 = 15,
  /** The previews of Redis 8.12, which brought compressed bitmaps. */
  Redis8_12Preview = 16,
  Redis8_12 = 17,
  Valkey9_0 = 80,
  Valkey9_2 = 81,
  /** A module record under Mayfly's name. It fits a file of any version, and other servers refuse it. */
  Mayfly = -1,
  /** A record of one of Redis's modules, which `Form.module` names. It too fits a file of any version. */
  Module = -2,
}

export const NEWEST_REDIS: Format = Format.Redis8_12;
export const NEWEST_VALKEY: Format = Format.Valkey9_2;
export const LAST_COMMON_OBJECT_TYPE = 21;

export function isValkeyVersion(version: number): boolean {
  return version >= Format.Valkey9_0;
}

export function isReadableVersion(version: number): boolean {
  return version <= (isValkeyVersion(version) ? NEWEST_VALKEY : NEWEST_REDIS);
}

/** Whoever is going to read a snapshot or a payload. */
export interface Audience {
  /** It reads Redis's formats up to this one, or Valkey's. */
  readonly newest: Format;
  readonly isMayfly: boolean;
  /** The modules that it has, by their names in MODULE LIST, in lower case. Mayfly has all. */
  readonly modules?: readonly string[];
}

/** Every value has a form for this one. */
export const MAYFLY: Audience = { newest: NEWEST_REDIS, isMayfly: true };

const MAYFLY_AS_VALKEY: Audience = { newest: NEWEST_VALKEY, isMayfly: true };

/** For files and payloads, by the setting `rdb-dialect`. Data that Valkey's formats cannot hold is still written. */
export function audiencesFor(dialect: 'redis' | 'valkey'): readonly Audience[] {
  return dialect === 'valkey' ? [MAYFLY_AS_VALKEY, MAYFLY] : [MAYFLY];
}

export function canRead({ newest, isMayfly }: Audience, format: Format): boolean {
  if (format === Format.Common || format === Format.Module) return true;
  if (format === Format.Mayfly) return isMayfly;
  return isValkeyVersion(format) === isValkeyVersion(newest) && format <= newest;
}

export function hasModule({ isMayfly, modules = [] }: Audience, name: string): boolean {
  return isMayfly || modules.includes(name.toLowerCase());
}

/** As in "Redis 8.6". */
export function nameOf(format: Format): string {
  if (format === Format.Module) return 'Redis';
  return Format[format].replace(/(\d+)_(\d+).*/, ' $1.$2');
}
