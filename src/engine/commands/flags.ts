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
}

/** Allowed whatever state the data is in. */
export const DATALESS: Flag = Flag.Loading | Flag.Stale;

/** ACL categories, in the order that Redis lists them. */
export enum Category {
  Keyspace = 1 << 0,
  Read = 1 << 1,
  Write = 1 << 2,
  Set = 1 << 3,
  SortedSet = 1 << 4,
  List = 1 << 5,
  Hash = 1 << 6,
  String = 1 << 7,
  Bitmap = 1 << 8,
  HyperLogLog = 1 << 9,
  Geo = 1 << 10,
  Stream = 1 << 11,
  PubSub = 1 << 12,
  Admin = 1 << 13,
  Fast = 1 << 14,
  Slow = 1 << 15,
  Blocking = 1 << 16,
  Dangerous = 1 << 17,
  Connection = 1 << 18,
  Transaction = 1 << 19,
  Scripting = 1 << 20,
}

export function withImpliedCategories(declared: Category, flags: Flag): Category {
  let categories = declared | (flags & Flag.Fast ? Category.Fast : Category.Slow);
  if (flags & Flag.Write) categories |= Category.Write;
  if (flags & Flag.ReadOnly && !(declared & Category.Scripting)) categories |= Category.Read;
  if (flags & Flag.Admin) categories |= Category.Admin | Category.Dangerous;
  if (flags & Flag.PubSub) categories |= Category.PubSub;
  if (flags & Flag.Blocking) categories |= Category.Blocking;
  return categories;
}
