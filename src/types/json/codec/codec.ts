// In snapshots and payloads a document is one string: its text, as in version 3 of Redis's records.

import type { Slice } from '../../../base/bytes/slice';
import { OUT_OF_MEMORY, ReplyError } from '../../../base/errors';
import { type Codec, moduleForm } from '../../../store/rdb/codec';
import { RdbError, STEP_ELEMENTS, type Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import { MAX_COMPRESSED_BYTES } from '../../../store/rdb/writer';
import { MODULE_NAME, MODULE_TYPE } from '../record';
import { type Document, MAX_DEPTH } from '../stored/document';
import { Editor } from '../stored/editor';
import { JsonParser } from '../text/parser';
import { Work } from '../work';
import { textOfCbor } from './cbor';
import { textOfTree } from './tree';

/** By the record's version. */
const TEXT_READERS: Readonly<Record<number, ((input: ModuleReader) => Slice) | undefined>> = {
  0: textOfTree,
  2(input) {
    const text = input.string();
    // The name of a search index and a path may follow.
    if (input.unsigned() !== 0) for (let left = 2; left > 0; left--) input.string();
    return text;
  },
  3: (input) => input.string(),
  4: (input) => textOfCbor(input.string()),
};

function* visitInSteps(document: Document, visit: (piece: Slice) => void): Steps {
  let done = 0;
  for (const piece of document.root.pieces()) {
    visit(piece);
    if (++done % STEP_ELEMENTS !== 0) continue;
    yield;
    document.parts?.follow(document.table);
  }
}

function* writeInSteps(out: ModuleWriter, document: Document): Steps {
  let length = 0;
  yield* visitInSteps(document, (piece) => {
    length += piece.length;
  });
  const content = out.longString(length);
  yield* visitInSteps(document, (piece) => content.raw(piece));
}

function* read(input: ModuleReader, document: Document): Steps {
  const readText = TEXT_READERS[input.type.version];
  if (!readText) throw new RdbError(`a JSON document has the unknown version ${input.type.version}`);
  const { storage } = document.entry;
  const editor = new Editor(storage, document, new Work(undefined, undefined, false));
  try {
    editor.replaceRoot(new JsonParser(storage.hasher).parse(readText(input), MAX_DEPTH));
    editor.commit();
  } catch (error) {
    editor.rollBack();
    const isDamage = error instanceof ReplyError && error !== OUT_OF_MEMORY;
    throw isDamage ? new RdbError(`a JSON document is damaged: ${error.message}`) : error;
  }
  yield;
}

export const CODEC: Codec<Document> = {
  forms: moduleForm(MODULE_NAME, MODULE_TYPE, 'a JSON document'),
  write(out, document) {
    if (document.bytes > MAX_COMPRESSED_BYTES) return writeInSteps(new ModuleWriter(out), document);
    new ModuleWriter(out).string(document.root.wholeText());
  },
  readers: {},
  moduleReaders: { [MODULE_TYPE.name]: read },
};
