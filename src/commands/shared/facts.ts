import type { ReplyWriter } from '../../resp/writer';

/** A byte string, an integer, an array or a map. */
export type Facts = string | number | readonly Facts[] | { readonly [label: string]: Facts };

/** For descriptive replies, where clarity matters more than speed. */
export function replyWithFacts(reply: ReplyWriter, facts: Facts): void {
  if (typeof facts === 'string') return reply.text(facts);
  if (typeof facts === 'number') return reply.integer(facts);
  const isList = Array.isArray(facts);
  if (isList) reply.array(facts.length);
  else reply.map(Object.keys(facts).length);
  for (const [label, fact] of Object.entries(facts)) {
    if (!isList) reply.text(label);
    replyWithFacts(reply, fact);
  }
}
