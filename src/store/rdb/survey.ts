// A snapshot starts with its version, which is the oldest that holds all its values. So the values are looked over
// first, in a pass that opens only those whose type has a choice of forms. The same pass finds out, before a byte
// is sent, that whoever the snapshot is for could not read it.

import type { Entry } from '../entries/entry';
import { type KeyTable, tableOf } from '../key-table';
import { type Forms, moduleForm } from './codec';
import { Opcode } from './format';
import type { AuxRecord } from './module-extras';
import { formFor, formsOf, UnreadableError } from './values';
import { type Audience, Format } from './versions';

const BLESSING: Forms = [
  { type: Opcode.NoEviction, format: Format.Redis8_12, holds: 'protected from eviction' },
];

/** False if all of a table is known to be in the common format, as is usual. */
export function needsSurvey({ types, memberDeadlines, blessedKeys }: KeyTable): boolean {
  return memberDeadlines.size > 0 || blessedKeys > 0 || types.mayBeUncommon;
}

/** A snapshot as it would be for one audience. */
export interface Draft {
  readonly audience: Audience;
  version: Format;
}

export class Survey<Candidate extends Draft> {
  private failure: UnreadableError | undefined;

  /** `drafts` are in order of preference. Those that cannot hold a value drop out. */
  constructor(public drafts: readonly Candidate[]) {}

  note(entry: Entry): void {
    this.noteValue(entry);
    if (tableOf(entry).isBlessed(entry)) this.require(entry, BLESSING);
  }

  /** For a payload, which says nothing about the key. */
  noteValue(entry: Entry): void {
    this.require(entry, formsOf(tableOf(entry).types.of(entry), entry));
  }

  noteAuxRecord({ module, type, holds }: AuxRecord): void {
    this.require(undefined, moduleForm(module, type, holds));
  }

  private require(entry: Entry | undefined, forms: Forms): void {
    if (forms[0].format === Format.Common || this.failure) return;
    this.drafts = this.drafts.filter((draft) => {
      const form = formFor(draft.audience, forms);
      if (form) draft.version = Math.max(draft.version, form.format);
      return form;
    });
    if (this.drafts.length === 0) this.failure = new UnreadableError(entry, forms);
  }

  /** The best draft so far. Throws an `UnreadableError` if none is left. */
  best(): Candidate {
    if (this.failure) throw this.failure;
    return this.drafts[0];
  }
}
