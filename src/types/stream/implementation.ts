import { Sweeper, type SweeperHost } from './idempotence/sweeper';
import { STREAM } from './type';

export * as handlers from './handlers';
export const types = [STREAM];
export const create = (engine: SweeperHost): Sweeper => new Sweeper(engine);
export const stop = (sweeper: Sweeper): void => sweeper.stop();
