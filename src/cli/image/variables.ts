import { readFileSync } from 'node:fs';
import { StartupError } from '../../base/errors';
import { describeSystemError } from '../../engine/settings/lines';

export interface Variable {
  /** As the user spelled it. */
  readonly name: string;
  readonly value: string;
}

/** A container's environment, read as Bitnami's images do. */
export class Variables {
  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** `REDIS_<suffix>` or its Valkey twin, whichever has a value. */
  find(suffix: string): Variable | undefined {
    return this.spellings(suffix).find(({ value }) => value !== '');
  }

  /** All that are set, if only to nothing. */
  spellings(suffix: string): Variable[] {
    const names = [`REDIS_${suffix}`, `VALKEY_${suffix.replace('MASTER', 'PRIMARY')}`];
    return names.flatMap((name) => this.named(name) ?? []);
  }

  /** `<name>_FILE` wins, and names a file that holds the value. */
  named(name: string): Variable | undefined {
    const [value, path] = [this.env[name], this.env[`${name}_FILE`]];
    if (!path) return value === undefined ? undefined : { name, value: cleaned(value) };
    try {
      return { name: `${name}_FILE`, value: cleaned(readFileSync(path, 'utf8')) };
    } catch (error) {
      throw new StartupError(`${name}_FILE: cannot read ${path}: ${describeSystemError(error)}`);
    }
  }
}

/** Without what an editor or `echo` adds. */
function cleaned(value: string): string {
  return value.replace(/^\ufeff|[\r\n]+$/g, '');
}

export function isYes(variable: Variable | undefined): boolean {
  if (!variable || /^(no|false|0|)$/i.test(variable.value)) return false;
  if (/^(yes|true|1)$/i.test(variable.value)) return true;
  throw new StartupError(`${variable.name} must be 'yes' or 'no'`);
}

/** At white space alone. In the other images quotes are part of a word too, and so of a password. */
export function wordsOf(variable: Variable | undefined): string[] {
  return variable?.value.split(/[ \t\r\n]+/).filter(Boolean) ?? [];
}
