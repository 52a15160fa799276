import type { Engine } from '../engine';

/** `engine.turn`, for a caller that must know when the work is done, or has failed. */
export function inTurn<Result>(engine: Pick<Engine, 'turn'>, work: () => Result): Promise<Result> {
  return new Promise((resolve, reject) =>
    engine.turn(() => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    }),
  );
}
