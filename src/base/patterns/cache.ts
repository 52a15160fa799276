import type { Slice } from '../bytes/slice';
import { Automaton } from './automaton';
import type { Budget } from './budget';
import type { Pattern } from './pattern';
import { Program } from './program';

type Dialect = (text: string, ignoresCase: boolean) => Pattern;

const MAX_KEPT = 16;
const MAX_KEPT_PARTS = 4096;

/** The automata of the latest patterns, with what they have learnt. */
export class AutomatonCache {
  private readonly kept: { dialect: Dialect; text: string; ignoresCase: boolean; automaton: Automaton }[] =
    [];

  get(dialect: Dialect, bytes: Slice, ignoresCase: boolean, budget: Budget): Automaton {
    budget.spendParts(bytes.length);
    const text = bytes.toString();
    const found = this.kept.find(
      (it) => it.text === text && it.dialect === dialect && it.ignoresCase === ignoresCase,
    );
    if (found) {
      budget.spendParts(found.automaton.program.parts);
      return found.automaton;
    }
    const automaton = new Automaton(new Program(dialect(text, ignoresCase), budget));
    const isSmall = text.length + automaton.program.parts <= MAX_KEPT_PARTS;
    if (isSmall && this.kept.push({ dialect, text, ignoresCase, automaton }) > MAX_KEPT) this.kept.shift();
    return automaton;
  }
}
