/** What `[:alpha:]` and its like stand for, as tests of one byte. */
export const NAMED_CLASSES: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    alnum: /[0-9a-z]/i,
    alpha: /[a-z]/i,
    ascii: /[^\x80-\xff]/,
    blank: /[ \t]/,
    cntrl: /[^ -~\x80-\xff]/,
    digit: /\d/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[ \t-\r]/,
    upper: /[A-Z]/,
    xdigit: /[0-9a-f]/i,
  }),
);
