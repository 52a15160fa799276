export const BAD_RULE = 'Syntax error';

/** Why an ACL rule was refused, in Redis's words. */
export class RuleError extends Error {
  /** The rule as it may be shown; unset where the error is about the rules as a whole. */
  rule: string | undefined = undefined;
}

/** Hides the password, or the hash, in a rule or a selector. */
export function withoutSecret(rule: string): string {
  return rule.replace(/(^\(?|\s)([<>#!]).*/s, '$1$2(redacted)');
}
