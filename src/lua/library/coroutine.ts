import { ArgumentError, LuaError, NATIVE_SITE } from '../errors';
import type { Machine } from '../machine';
import { toText } from '../numbers';
import { Thread } from '../thread';
import { all, type Frame, type Results } from '../values';
import type { Arguments, Functions } from './arguments';

function checkThread(args: Arguments): Thread {
  if (args[0] instanceof Thread) return args[0];
  throw new ArgumentError(0, 'coroutine expected');
}

export function coroutineFunctions(machine: Machine): Functions {
  function create(...[body]: Arguments): Thread {
    if (typeof body !== 'function' || machine.leaves.has(body))
      throw new ArgumentError(0, 'Lua function expected');
    const thread = new Thread();
    const start = function* (): Frame {
      machine.site = NATIVE_SITE;
      return body(...all(yield));
    };
    const frame = start();
    frame.next();
    thread.push(frame, NATIVE_SITE);
    return thread;
  }

  function* resume(thread: Thread, values: Arguments): Generator<undefined, Arguments, Results> {
    if (thread.status !== 'suspended') return [false, `cannot resume ${thread.status} coroutine`];
    try {
      return [true, ...all(yield* machine.resume(thread, values))];
    } catch (thrown) {
      return [false, machine.caught(thrown)];
    }
  }

  return {
    create,
    resume: (...args) => resume(checkThread(args), args.slice(1)),
    running: () => machine.coroutine,
    status: (...args) => checkThread(args).status,
    yield: (...args) => machine.suspend(args),
    wrap(...args) {
      const thread = create(...args);
      function* wrapped(values: Arguments): Frame {
        const { site } = machine;
        const results = yield* resume(thread, values);
        if (results[0]) return results.slice(1);
        machine.site = site;
        const text = toText(results[1]);
        throw new LuaError(text === undefined ? results[1] : site.prefix + text);
      }
      return (...values) => wrapped(values);
    },
  };
}
