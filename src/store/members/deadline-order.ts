// A collection's deadlines as a tree of `DeadlineBranch`es: the tournament's nodes, and below each leaf the chain of
// that bucket's members, which lie in the order of their deadlines.

import type { Entry } from '../entries/entry';
import type { DeadlineBranch } from '../entries/value-type';
import { deadlineAt, nthSpot, recordAt, type Spot, spotAfter } from './bucket';
import type { Directory } from './directory';
import { nameAt } from './record';
import { ROOT, type Tournament } from './tournament';

export function deadlineOrderOf(entry: Entry, directory: Directory | undefined): DeadlineBranch {
  const tournament = directory?.tournament;
  if (directory && tournament) return subtree(directory, tournament, ROOT);
  return chain(directory ? directory.open(0) : entry);
}

function subtree(directory: Directory, tournament: Tournament, node: number): DeadlineBranch {
  return {
    deadline: tournament.read(node),
    open(add) {
      if (node >= tournament.leaves) add(chain(directory.open(node - tournament.leaves)));
      else for (const child of [2 * node, 2 * node + 1]) add(subtree(directory, tournament, child));
      return undefined;
    },
  };
}

function chain(bucket: Entry, spot: Spot = nthSpot(bucket, 0)): DeadlineBranch {
  return {
    deadline: deadlineAt(bucket, spot),
    open(add) {
      add(chain(bucket, spotAfter(bucket, spot)));
      return nameAt(bucket.storage.memory, bucket.block, recordAt(bucket, spot));
    },
  };
}
