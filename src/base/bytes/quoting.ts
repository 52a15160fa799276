// Redis's quoting of words on a line, shared by inline commands, config files and the command-line client.

const SPACE = /[ \t\n\v\f\r]/;
const WORD_END = /[ \t\n\r]/;
const HEX_ESCAPE = /^x[\da-f]{2}/i;
const UNESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };
const ESCAPED: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(UNESCAPED).map(([letter, char]) => [char, letter])),
  '"': '"',
  '\\': '\\',
};

/** Splits a byte string into words. Undefined where a quote is left open, or closed in mid-word. */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  let at = 0;
  for (;;) {
    while (at < line.length && SPACE.test(line[at])) at++;
    if (at === line.length) return words;
    const start = at;
    while (at < line.length && !WORD_END.test(line[at]) && line[at] !== '"' && line[at] !== "'") at++;
    let word = line.slice(start, at);
    if (line[at] === '"' || line[at] === "'") {
      const quoted = readQuoted(line, at);
      if (!quoted || (quoted.end < line.length && !SPACE.test(line[quoted.end]))) return undefined;
      word += quoted.text;
      at = quoted.end;
    }
    words.push(word);
  }
}

function readQuoted(line: string, start: number): { text: string; end: number } | undefined {
  const mark = line[start];
  let text = '';
  for (let at = start + 1; at < line.length; at++) {
    const char = line[at];
    if (char === mark) return { text, end: at + 1 };
    if (char !== '\\' || at + 1 === line.length || (mark === "'" && line[at + 1] !== "'")) {
      text += char;
    } else if (HEX_ESCAPE.test(line.slice(at + 1, at + 4))) {
      text += String.fromCharCode(Number.parseInt(line.slice(at + 2, at + 4), 16));
      at += 3;
    } else {
      at++;
      text += UNESCAPED[line[at]] ?? line[at];
    }
  }
  return undefined;
}

/** Puts a byte string in double quotes, as printable ASCII that `splitWords` reads back. */
export function quote(text: string): string {
  const escapeChar = (char: string): string =>
    `\\${ESCAPED[char] ?? `x${char.charCodeAt(0).toString(16).padStart(2, '0')}`}`;
  return `"${text.replace(/[^ -~]|["\\]/g, escapeChar)}"`;
}
