import { expect, test } from 'vitest';
import { onBoth } from './servers';

export const error = (text) => ({ error: expect.stringContaining(text) });

export const between = (low, high) => ({
  asymmetricMatch: (value) => Number(value) >= low && Number(value) <= high,
  toString: () => `between ${low} and ${high}`,
});

export const inAnyOrder = (...items) => ({
  asymmetricMatch: (value) => JSON.stringify([...value].sort()) === JSON.stringify([...items].sort()),
  toString: () => `${items} in any order`,
});

/** Each step is a line as typed in redis-cli and, unless it only prepares, the reply that it must get. */
export async function play(wire, steps) {
  for (const [line, ...expected] of steps) {
    const reply = await wire.run(line);
    if (expected.length > 0) expect(reply, line).toEqual(expected[0]);
    else expect(reply?.error, line).toBeUndefined();
  }
}

/** One test for each list of steps, on a new Mayfly and a new reference server. */
export function cases(title, stepsByName, { settings = {}, protocol = 2, reference = 'Redis' } = {}) {
  onBoth(
    title,
    (start) => {
      for (const [name, steps] of Object.entries(stepsByName)) {
        test(name, async () => play(await (await start(settings)).connect(protocol), steps));
      }
    },
    reference,
  );
}
