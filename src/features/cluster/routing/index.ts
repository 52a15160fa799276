import { defineModule, type Uses } from '../../../engine/module';
import type { TransactionsOffer } from '../../offers/transactions';
import type { ClusterMode } from '../cluster-mode';
import * as commands from './commands';
import { Router } from './router';

interface Offers {
  readonly cluster: ClusterMode;
  readonly transactions: TransactionsOffer;
}

export const routing = defineModule({
  name: 'routing',
  group: 'cluster',
  create({ dispatcher }: Uses<'dispatcher'>, { cluster, transactions }: Offers) {
    if (cluster.member) {
      const router = new Router(dispatcher, transactions, cluster.member.topology);
      cluster.scriptBegan.add((keys) => router.beginScript(keys));
    }
    return cluster;
  },
  commands,
});
