// The fields of the `redis` table.

import { sha1Hex } from '../../../base/crypto';
import { ReplyError } from '../../../base/errors';
import { REDIS_VERSION } from '../../../base/version';
import { LuaError } from '../../../lua/errors';
import type { Fields } from '../../../lua/library';
import { type Arguments, untilNul } from '../../../lua/library/arguments';
import type { Machine } from '../../../lua/machine';
import { toNumber, toText } from '../../../lua/numbers';
import { LuaTable } from '../../../lua/table';
import { NO_VALUES, type Results, type Value } from '../../../lua/values';
import type { AclOffer } from '../../offers/acl';
import type { Host } from '../host';
import type { Calls } from './calls';
import { apiError, errorTable, trimLineBreaks } from './errors';
import { reserveLine } from './text';

/** The method of the log for each of Redis's four levels. */
const LOG_METHODS = ['debug', 'debug', 'info', 'warn'] as const;
const REPLICATION = { REPL_NONE: 0, REPL_AOF: 1, REPL_SLAVE: 2, REPL_REPLICA: 2, REPL_ALL: 3 };
const WRONG_ARGUMENTS = 'ERR wrong number or type of arguments';

function onlyInteger(args: Arguments, name: string): number {
  if (args.length !== 1) throw apiError(`redis.${name}() requires one argument.`);
  return (toNumber(args[0]) ?? 0) | 0;
}

function onlyString(args: Arguments): string | undefined {
  return args.length === 1 && typeof args[0] === 'string' ? args[0] : undefined;
}

/** A message of one word has no error code, and gets one. */
function errorReply(machine: Machine, args: Arguments): Value {
  const given = onlyString(args);
  if (given === undefined) return errorTable(WRONG_ARGUMENTS);
  reserveLine(machine, given.length);
  const text = untilNul(given).replace(/^-/, '');
  const space = text.indexOf(' ');
  const reason = trimLineBreaks(text.slice(space + 1));
  return errorTable(machine.adopt(`${space < 0 ? 'ERR' : text.slice(0, space)} ${reason}`));
}

function statusReply(...args: Arguments): Value {
  const text = onlyString(args);
  return text === undefined ? errorTable(WRONG_ARGUMENTS) : LuaTable.with('ok', text);
}

/** What a library can use while it is being loaded, too. */
export function basicFields(engine: Host, machine: Machine): Fields {
  function log(...args: Arguments): Results {
    if (args.length < 2) throw apiError('redis.log() requires two arguments or more.');
    const level = toNumber(args[0]);
    if (level === undefined) throw apiError('First argument must be a number (log level).');
    const method = LOG_METHODS[level | 0];
    if (!method) throw apiError('Invalid log level.');
    const words = args.slice(1).flatMap((value) => toText(value) ?? []);
    reserveLine(
      machine,
      words.reduce((length, word) => length + word.length, 0),
    );
    const text = Buffer.from(words.join(' '), 'latin1').toString();
    // A script cannot forge a line of the log, nor send a terminal its controls.
    engine.log[method](text.replace(/\p{Cc}/gu, ' '));
    return NO_VALUES;
  }

  return {
    log,
    LOG_DEBUG: 0,
    LOG_VERBOSE: 1,
    LOG_NOTICE: 2,
    LOG_WARNING: 3,
    REDIS_VERSION,
    REDIS_VERSION_NUM: REDIS_VERSION.split('.').reduce((number, part) => (number << 8) | Number(part), 0),
  };
}

export function runtimeFields(engine: Host, acl: AclOffer, calls: Calls): Fields {
  function checkPermission(...values: Arguments): Value {
    try {
      const { command, args } = calls.parse(values);
      if (!command) throw apiError('Invalid command passed to redis.acl_check_cmd()');
      if (!command.accepts(args.count)) throw apiError('Wrong number of args for redis.acl_check_cmd()');
      return acl.permits(calls.client, command, args);
    } catch (error) {
      throw error instanceof ReplyError ? new LuaError(errorTable(error.message)) : error;
    }
  }

  return {
    ...basicFields(engine, calls.machine),
    ...REPLICATION,
    call: calls.luaFunction(true),
    pcall: calls.luaFunction(false),
    error_reply: (...args) => errorReply(calls.machine, args),
    status_reply: statusReply,
    acl_check_cmd: checkPermission,
    sha1hex(...args) {
      if (args.length !== 1) throw apiError('wrong number of arguments');
      return sha1Hex(toText(args[0]) ?? '');
    },
    setresp(...args) {
      const protocol = onlyInteger(args, 'setresp');
      if (protocol !== 2 && protocol !== 3) throw apiError('RESP version must be 2 or 3.');
      calls.client.reply.protocol = protocol;
      return NO_VALUES;
    },
    set_repl(...args) {
      const targets = onlyInteger(args, 'set_repl');
      if (targets & ~REPLICATION.REPL_ALL) {
        throw apiError('Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
      }
      calls.targets = targets;
      return NO_VALUES;
    },
  };
}

/** What only EVAL has. Effects are always what is replicated, and no script runs in a debugger. */
export function evalFields(): Fields {
  return { replicate_commands: () => true, breakpoint: () => false, debug: () => NO_VALUES };
}
