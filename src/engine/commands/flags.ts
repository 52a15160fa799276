/** What a command is like. Up to AllowBusy they are Redis's flags, in the order that COMMAND INFO lists them. */
export enum Flag {
  Write = 1 << 0,
  ReadOnly = 1 << 1,
  /** May need more memory, so it is refused at the limit. */
  DenyOom = 1 << 2,
  Admin = 1 << 3,
  PubSub = 1 << 4,
  NoScript = 1 << 5,
  Blocking = 1 << 6,
  /** Allowed while data is loading. */
  Loading = 1 << 7,
  /** Allowed on a replica whose data is stale. */
  Stale = 1 << 8,
  SkipMonitor = 1 << 9,
  SkipSlowlog = 1 << 10,
  Asking = 1 << 11,
  Fast = 1 << 12,
  NoAuth = 1 << 13,
  NoMandatoryKeys = 1 << 14,
  NoAsyncLoading = 1 << 15,
  NoMulti = 1 << 16,
  /** Allowed while a script is busy. */
  AllowBusy = 1 << 17,

  /** Not a write, but it may be propagated. */
  MayReplicate = 1 << 18,
  /** Runs at once inside MULTI. */
  Unqueued = 1 << 19,
  /** Allowed on a RESP2 connection that has subscriptions. */
  WhileSubscribed = 1 << 20,
  /** Timed by sampling, as Fast commands are, though Redis does not call it fast. */
  Quick = 1 << 21,
  /** Runs other commands, which are propagated in its place. */
  Wrapper = 1 << 22,
  /** May write to a key of another database than the client's. */
  CrossDatabase = 1 << 23,
  /** Only for a log or a primary: COMMAND leaves it out, and its handler tells clients that it is unknown. */
  Internal = 1 << 24,
}

/** Allowed whatever state the data is in. */
export const DATALESS: Flag = Flag.Loading | Flag.Stale;

/** The ACL categories that a command is in because of its flags. A module's command may state its speed itself. */
export function impliedCategories(flags: Flag, stated: readonly string[]): string[] {
  const categories =
    stated.includes('fast') || stated.includes('slow') ? [] : [flags & Flag.Fast ? 'fast' : 'slow'];
  if (flags & Flag.Write) categories.push('write');
  if (flags & Flag.ReadOnly && !(flags & Flag.Wrapper)) categories.push('read');
  if (flags & Flag.Admin) categories.push('admin', 'dangerous');
  if (flags & Flag.PubSub) categories.push('pubsub');
  if (flags & Flag.Blocking) categories.push('blocking');
  return categories;
}
