import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { subcommand } from '../../engine/command';
import { OWN_STATE, readSwitch } from '../../engine/shared/administration';
import { writeStructure } from '../../engine/shared/structured-reply';
import type { Args } from '../../resp/args';
import type { Host } from './host';
import type { Tracker, TrackingMode } from './tracker';
import type { Tracking } from './tracking';

const SWITCHES = ['BCAST', 'OPTIN', 'OPTOUT', 'NOLOOP'] as const;
const SWITCH_HINT =
  'before disabling tracking for this client, and then re-enabling it with a different mode.';
const OVERLAP_HINT = 'Prefixes for a single client must not overlap.';

const TWO_REDIRECTS = new ReplyError('ERR A client can only redirect to a single other client');
const NO_TARGET = new ReplyError('ERR The client ID you want redirect to does not exist');
const PREFIX_ALONE = new ReplyError('ERR PREFIX option requires BCAST mode to be enabled');
const BCAST_SWITCHED = new ReplyError(`ERR You can't switch BCAST mode on/off ${SWITCH_HINT}`);
const OPT_WITH_BCAST = new ReplyError('ERR OPTIN and OPTOUT are not compatible with BCAST');
const BOTH_OPTS = new ReplyError("ERR You can't specify both OPTIN mode and OPTOUT mode");
const OPT_SWITCHED = new ReplyError(`ERR You can't switch OPTIN/OPTOUT mode ${SWITCH_HINT}`);
const NOT_TRACKING = new ReplyError(
  'ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled',
);

interface Request {
  readonly switches: Set<(typeof SWITCHES)[number]>;
  readonly prefixes: string[];
  redirect: number;
}

function readRequest(engine: Host, args: Args): Request {
  const request: Request = { switches: new Set(), prefixes: [], redirect: 0 };
  for (let i = 3; i < args.count; i++) {
    const word = SWITCHES.find((it) => args.is(i, it));
    if (word) request.switches.add(word);
    else if (args.is(i, 'PREFIX')) request.prefixes.push(args.text(++i));
    else if (args.is(i, 'REDIRECT') && i + 1 < args.count) {
      if (request.redirect !== 0) throw TWO_REDIRECTS;
      request.redirect = args.integer(++i);
      if (!engine.clients.has(request.redirect)) throw NO_TARGET;
    } else throw SYNTAX_ERROR;
  }
  return request;
}

function chooseMode({ switches, prefixes }: Request, current: TrackingMode | undefined): TrackingMode {
  const [isBroadcast, optsIn, optsOut] = [
    switches.has('BCAST'),
    switches.has('OPTIN'),
    switches.has('OPTOUT'),
  ];
  if (!isBroadcast && prefixes.length > 0) throw PREFIX_ALONE;
  if (current && (current === 'bcast') !== isBroadcast) throw BCAST_SWITCHED;
  if (isBroadcast && (optsIn || optsOut)) throw OPT_WITH_BCAST;
  if (optsIn && optsOut) throw BOTH_OPTS;
  if ((optsIn && current === 'optout') || (optsOut && current === 'optin')) throw OPT_SWITCHED;
  if (isBroadcast) return 'bcast';
  if (optsIn) return 'optin';
  return optsOut ? 'optout' : 'reads';
}

/** In sorted order, a prefix is followed by all those that it begins. */
function assertNoOverlap(given: readonly string[], existing: ReadonlySet<string> = new Set()): void {
  const all = [...given, ...existing].map((text, rank) => ({ text, rank }));
  all.sort((a, b) => (a.text === b.text ? 0 : a.text < b.text ? -1 : 1));
  let shorter = all[0];
  for (const longer of all.slice(1)) {
    if (!longer.text.startsWith(shorter.text)) shorter = longer;
    else if (Math.min(shorter.rank, longer.rank) < given.length) {
      const [prefix, other] = shorter.rank < longer.rank ? [shorter, longer] : [longer, shorter];
      const kind = other.rank < given.length ? 'another provided' : 'an existing';
      throw new ReplyError(
        `ERR Prefix '${prefix.text}' overlaps with ${kind} prefix '${other.text}'. ${OVERLAP_HINT}`,
      );
    }
  }
}

export const clientTracking = subcommand({
  syntax:
    'CLIENT TRACKING <ON | OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]',
  summary: 'Asks to be told when keys that the client may have cached change or expire.',
  flags: OWN_STATE,
  run(client, args, tracking: Tracking) {
    const request = readRequest(tracking.engine, args);
    if (readSwitch(args, 2)) {
      const { switches, prefixes, redirect } = request;
      const tracker = tracking.trackers.get(client.id);
      const mode = chooseMode(request, tracker?.options.mode);
      assertNoOverlap(prefixes, tracker?.prefixes);
      tracking.enable(client, { mode, redirect, noLoop: switches.has('NOLOOP') }, prefixes);
    } else tracking.disable(client);
    client.reply.ok();
  },
});

export const clientCaching = subcommand({
  syntax: 'CLIENT CACHING <YES | NO>',
  summary: "Says whether the next command's keys are tracked, under OPTIN or OPTOUT.",
  flags: OWN_STATE,
  run(client, args, tracking: Tracking) {
    const tracker = tracking.trackers.get(client.id);
    if (!tracker) throw NOT_TRACKING;
    const [choice, mode] = readSwitch(args, 2, 'YES', 'NO') ? ['YES', 'optin'] : ['NO', 'optout'];
    if (tracker.options.mode !== mode) {
      throw new ReplyError(
        `ERR CLIENT CACHING ${choice} is only valid when tracking is enabled in ${mode.toUpperCase()} mode.`,
      );
    }
    tracker.hasCachingChoice = true;
    client.reply.ok();
  },
});

export const clientGetredir = subcommand({
  syntax: 'CLIENT GETREDIR',
  summary: 'Returns the id of the client that gets the invalidations: 0 for this one, -1 if tracking is off.',
  flags: OWN_STATE,
  run: (client, _args, tracking: Tracking) =>
    client.reply.integer(tracking.trackers.get(client.id)?.options.redirect ?? -1),
});

function flagsOf({ options: { mode, noLoop }, hasCachingChoice, isRedirectBroken }: Tracker): string[] {
  const flags = ['on'];
  if (mode !== 'reads') flags.push(mode);
  if (hasCachingChoice && mode !== 'reads') flags.push(mode === 'optin' ? 'caching-yes' : 'caching-no');
  if (noLoop) flags.push('noloop');
  if (isRedirectBroken) flags.push('broken_redirect');
  return flags;
}

export const clientTrackinginfo = subcommand({
  syntax: 'CLIENT TRACKINGINFO',
  summary: "Describes the connection's tracking.",
  flags: OWN_STATE,
  run(client, _args, tracking: Tracking) {
    const tracker = tracking.trackers.get(client.id);
    writeStructure(client.reply, {
      flags: new Set(tracker ? flagsOf(tracker) : ['off']),
      redirect: tracker?.options.redirect ?? -1,
      prefixes: [...(tracker?.prefixes ?? [])].sort(),
    });
  },
});
