// Reads a command's synopsis, as Redis's manual writes them: `WORD` is a token, `name` a value, `[a | b]` an
// optional choice, `<a | b>` a required one, and `x [x ...]` repeats x.

export interface SyntaxNode {
  readonly kind: 'value' | 'token' | 'block' | 'choice';
  /** A value's name, or a token's spelling. */
  readonly text: string;
  readonly children: readonly SyntaxNode[];
  readonly optional: boolean;
  readonly multiple: boolean;
}

const LEXEME = /[[\]<>|]|[^\s[\]<>|]+/g;
const ELLIPSIS = '...';

function node(kind: SyntaxNode['kind'], text: string, children: readonly SyntaxNode[] = []): SyntaxNode {
  return { kind, text, children, optional: false, multiple: false };
}

function group(nodes: readonly SyntaxNode[]): SyntaxNode {
  return nodes.length === 1 ? nodes[0] : node('block', '', nodes);
}

export function parseSyntax(synopsis: string): SyntaxNode[] {
  return readSequence((synopsis.match(LEXEME) ?? []).reverse());
}

/** `lexemes` is a stack, with the next one last. */
function readSequence(lexemes: string[]): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  while (lexemes.length > 0 && !']>|'.includes(lexemes[lexemes.length - 1])) {
    const lexeme = lexemes.pop() as string;
    if (lexeme !== '[' && lexeme !== '<') {
      nodes.push(node(/[a-z]/.test(lexeme) ? 'value' : 'token', lexeme));
      continue;
    }
    const options = [readSequence(lexemes)];
    while (lexemes.pop() === '|') options.push(readSequence(lexemes));
    const last = options[options.length - 1];
    if (last[last.length - 1].text === ELLIPSIS) {
      const repeated = nodes.splice(options.length > 1 ? -1 : 1 - last.length);
      nodes.push({ ...group(repeated), multiple: true });
    } else {
      const inner = options.length > 1 ? node('choice', '', options.map(group)) : group(last);
      nodes.push({ ...inner, optional: inner.optional || lexeme === '[' });
    }
  }
  return nodes;
}

/** The fewest words that satisfy the nodes. */
export function minWords(nodes: readonly SyntaxNode[]): number {
  return nodes.reduce((sum, it) => sum + (it.optional ? 0 : wordsOf(it)), 0);
}

/** The fewest words in one occurrence of the node. */
export function wordsOf({ kind, children }: SyntaxNode): number {
  if (kind === 'choice') return Math.min(...children.map(wordsOf));
  return kind === 'block' ? minWords(children) : 1;
}

/** The names and tokens that the node takes with no option, no repeat and the first of each choice. */
export function requiredWords({ kind, text, children, optional }: SyntaxNode): string[] {
  if (optional) return [];
  if (kind === 'choice') return requiredWords(children[0]);
  return kind === 'block' ? children.flatMap(requiredWords) : [text];
}

/** Whether the node always takes the same number of words. */
export function isFixed(it: SyntaxNode): boolean {
  if (it.optional || it.multiple || !it.children.every(isFixed)) return false;
  return it.kind !== 'choice' || it.children.every((child) => wordsOf(child) === wordsOf(it));
}

export function isKey({ kind, text }: SyntaxNode): boolean {
  return kind === 'value' && /^(key\d?|source|destination|(new|source|dest)key)$/.test(text);
}
