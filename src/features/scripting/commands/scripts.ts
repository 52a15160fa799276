import { ReplyError } from '../../../base/errors';
import { Flag, subcommand } from '../../../engine/command';
import { lazySubcommand } from '../../../engine/modules/lazy';
import { ALL_SHARDS, ON_ALL_NODES } from '../../../engine/shared/administration';
import type { Scripting } from '../runtime/scripts';
import { NO_SCRIPT } from '../script';
import { hasValidFlushMode, killCommand } from './shared';

export const scriptLoad = lazySubcommand({
  syntax: 'SCRIPT LOAD script',
  summary: 'Checks a script, keeps it for EVALSHA, and returns its digest.',
  flags: Flag.NoScript | Flag.Stale,
  tips: ON_ALL_NODES,
});

export const scriptExists = subcommand({
  syntax: 'SCRIPT EXISTS sha1 [sha1 ...]',
  summary: 'Says which of the digests name a cached script.',
  flags: Flag.NoScript,
  tips: [ALL_SHARDS, 'response_policy:agg_logical_and'],
  run({ reply }, args, { loaded }: Scripting) {
    reply.array(args.count - 2);
    for (const digest of args.range(2)) reply.flag(loaded?.cache.find(digest) !== undefined);
  },
});

export const scriptShow = subcommand({
  syntax: 'SCRIPT SHOW sha1',
  summary: "Returns a cached script's source. From Valkey.",
  flags: Flag.NoScript | Flag.Stale,
  run({ reply }, args, { loaded }: Scripting) {
    const script = loaded?.cache.find(args.bytes(2));
    if (!script) throw NO_SCRIPT;
    reply.text(script.source);
  },
});

export const scriptFlush = subcommand({
  syntax: 'SCRIPT FLUSH [ASYNC | SYNC]',
  summary: 'Forgets all cached scripts.',
  flags: Flag.NoScript,
  tips: ON_ALL_NODES,
  run({ reply }, args, { loaded }: Scripting) {
    if (!hasValidFlushMode(args)) throw new ReplyError('ERR SCRIPT FLUSH only support SYNC|ASYNC option');
    loaded?.cache.clear();
    reply.ok();
  },
});

export const scriptKill = killCommand('SCRIPT', 'eval');

export const scriptDebug = subcommand({
  syntax: 'SCRIPT DEBUG <YES | SYNC | NO>',
  summary: 'Accepts only NO: there is no Lua debugger.',
  flags: Flag.NoScript,
  run({ reply }, args) {
    if (args.is(2, 'NO')) return reply.ok();
    const isKnown = args.is(2, 'YES') || args.is(2, 'SYNC');
    throw new ReplyError(isKnown ? 'ERR Mayfly has no Lua debugger' : 'ERR Use SCRIPT DEBUG YES/SYNC/NO');
  },
});
