// A declaration in the form of COMMAND DOCS, from which redis-cli makes its help and hints.

import type { Command } from '../../engine/command';
import { isKey, type SyntaxNode } from '../../engine/commands/syntax';
import { Status, type Structure } from '../../engine/shared/structured-reply';

const TYPES = { value: 'string', token: 'pure-token', block: 'block', choice: 'oneof' } as const;

/** A keyword and what it introduces are one argument: "EX seconds". */
function describeArgument(node: SyntaxNode): Structure {
  const [first, second] = node.children;
  const isIntroduced =
    node.kind === 'block' &&
    node.children.length === 2 &&
    first.kind === 'token' &&
    second.kind !== 'token' &&
    !(first.optional || second.optional);
  const body = isIntroduced ? second : node;
  const token = isIntroduced ? first : node;
  const flags = [
    node.optional && 'optional',
    (node.multiple || body.multiple) && 'multiple',
    isIntroduced && node.multiple && 'multiple_token',
  ].flatMap((flag) => (flag ? new Status(flag) : []));
  const name = nameOf(body);
  return {
    name,
    type: isKey(body) ? 'key' : TYPES[body.kind],
    display_text: body.children.length === 0 ? name : undefined,
    token: token.kind === 'token' ? token.text : undefined,
    flags: flags.length > 0 ? new Set(flags) : undefined,
    arguments: describeArguments(body.children),
  };
}

function nameOf({ text, children }: SyntaxNode): string {
  return children.length > 0 ? children.map(nameOf).join('-') : text.toLowerCase();
}

function describeArguments(nodes: readonly SyntaxNode[]): Structure | undefined {
  return nodes.length > 0 ? nodes.map(describeArgument) : undefined;
}

/** A map by name. */
export function documentCommands(commands: readonly Command[]): Structure {
  const documents = commands.map(({ name, declaration, family, parameters, subcommands }) => [
    name,
    {
      summary: declaration.summary,
      group: family.listedAs ? 'module' : family.group,
      module: family.listedAs,
      arguments: subcommands.length > 0 ? undefined : describeArguments(parameters),
      subcommands: subcommands.length > 0 ? documentCommands(subcommands) : undefined,
    },
  ]);
  return Object.fromEntries(documents);
}
