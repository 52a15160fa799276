import { command, type Declared, Flag } from '../../../engine/command';
import { expireSources } from '../../../engine/shared/members/lookup';
import type { KeyEvent } from '../../../store/events';
import { DIFFERENCE, INTERSECTION, type Operation, UNION } from '../algebra';
import { SetEvent } from '../events';
import { SET } from '../type';
import { readSets } from './operands';

function returning(name: string, summary: string, operation: Operation): Declared {
  return command({
    syntax: `${name} key [key ...]`,
    summary,
    flags: Flag.ReadOnly,
    tips: ['nondeterministic_output_order'],
    run({ db, reply }, args) {
      const operands = readSets(db, args.range(1));
      const header = reply.open();
      let count = 0;
      operation.visit(operands, (member) => {
        reply.bulk(member);
        count++;
      });
      reply.close(header, 'set', count);
    },
  });
}

export const sinter = returning('SINTER', 'Returns the members that all the sets have.', INTERSECTION);
export const sunion = returning('SUNION', 'Returns the members that any of the sets has.', UNION);
export const sdiff = returning('SDIFF', 'Returns the members that only the first set has.', DIFFERENCE);

function storing(name: string, event: KeyEvent, operation: Operation): Declared {
  return command({
    syntax: `${name}STORE destination key [key ...]`,
    summary: `Stores the result of ${name} in a key.`,
    flags: Flag.Write | Flag.DenyOom,
    keys: ['OW update', 'RO access'],
    run(client, args) {
      const { db, reply } = client;
      const keys = args.range(2);
      expireSources(client, keys);
      const operands = readSets(db, keys);
      const stored = db.replace(args.key(1), SET, event, (result) => {
        operation.fill(result, operands);
        if (operands.some((set) => set?.hasDeadlines)) operation.passOnDeadlines(result, operands);
      });
      reply.integer(stored?.size ?? 0);
    },
  });
}

export const sinterstore = storing('SINTER', SetEvent.Sinterstore, INTERSECTION);
export const sunionstore = storing('SUNION', SetEvent.Sunionstore, UNION);
export const sdiffstore = storing('SDIFF', SetEvent.Sdiffstore, DIFFERENCE);
