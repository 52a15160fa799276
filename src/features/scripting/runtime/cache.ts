import { Slice } from '../../../base/bytes/slice';
import { sha1Hex } from '../../../base/crypto';
import { ReplyError } from '../../../base/errors';
import type { LuaFunction } from '../../../lua/values';
import { measureHeap } from '../../../memory/headroom';
import { parseScript, type Script } from '../script';
import type { ScriptRunner } from './runner';

/** Of the scripts that only EVAL has brought. Those of SCRIPT LOAD stay, as EVALSHA's users count on them. */
const MAX_EVAL_SCRIPTS = 500;
const MAX_EVAL_BYTES = 16 * 1024 * 1024;
/** The sources may take this much of the heap's limit, and the code that is made from them as much again. */
const HEAP_SHARE = 1 / 8;
/** No heap is so small that this needs a look at its limit. */
const UNCHECKED_BYTES = 2 * 1024 * 1024;
/** What the objects for one script take. */
const SCRIPT_OVERHEAD_BYTES = 1024;
export const DIGEST_CHARS = 40;
const SMALL_INTEGER_MASK = 0x3fffffff;

const CACHE_FULL = new ReplyError('OOM the script cache is full; SCRIPT FLUSH empties it');

export interface CachedScript extends Script {
  readonly source: string;
  readonly digest: Slice;
  /** `notCompiled` until it first runs, and again if its code has had to make room. */
  main: LuaFunction;
  codeBytes: number;
  lastUse: number;
}

function notCompiled(): never {
  throw new Error('A script must be compiled before it runs');
}

function hintOf({ block, start }: Slice): number {
  return (block.getInt32(start, true) ^ (block.getInt32(start + 4, true) << 4)) & SMALL_INTEGER_MASK;
}

function passesShare(bytes: number): boolean {
  return bytes > UNCHECKED_BYTES && bytes > measureHeap().limitBytes * HEAP_SHARE;
}

/** The scripts of EVAL and SCRIPT LOAD. */
export class ScriptCache {
  evictions = 0;
  /** What the compiled scripts take. */
  codeBytes = 0;
  private readonly byDigest = new Map<string, CachedScript>();
  private readonly bySource = new Map<string, CachedScript>();
  /** By the first bytes of the digest, which spares EVALSHA a string. A miss here proves nothing. */
  private readonly byHint = new Map<number, CachedScript>();
  private readonly evictable = new Set<CachedScript>();
  /** The oldest first. */
  private readonly compiled = new Set<CachedScript>();
  private evictableBytes = 0;
  private pinnedBytes = 0;
  private uses = 0;

  constructor(private readonly runner: ScriptRunner) {}

  get size(): number {
    return this.byDigest.size;
  }

  get sourceBytes(): number {
    return this.pinnedBytes + this.evictableBytes + this.evictable.size * SCRIPT_OVERHEAD_BYTES;
  }

  find(digest: Slice): CachedScript | undefined {
    if (digest.length !== DIGEST_CHARS) return undefined;
    const hinted = this.byHint.get(hintOf(digest));
    return hinted?.digest.equals(digest) ? hinted : this.byDigest.get(digest.toString().toLowerCase());
  }

  /** Makes the script ready to run, and the last to evict. */
  use(script: CachedScript): CachedScript {
    if (script.main === notCompiled) this.compile(script);
    script.lastUse = ++this.uses;
    return script;
  }

  /** For a script that is being queued: inside EXEC time stands still, and compiling would come off every TTL. */
  compileAhead(script: CachedScript): void {
    try {
      this.use(script);
    } catch (error) {
      // EXEC meets it again, and reports it.
      if (!(error instanceof ReplyError)) throw error;
    }
  }

  forEval(source: string): CachedScript {
    const known = this.bySource.get(source);
    if (known) return this.use(known);
    const script = this.use(this.describe(source));
    while (this.evictable.size >= MAX_EVAL_SCRIPTS || this.evictableBytes > MAX_EVAL_BYTES) this.evict();
    this.index(script);
    this.evictable.add(script);
    this.evictableBytes += source.length;
    return script;
  }

  /** Only checks the script: clients load many that they never run. */
  load(source: string): CachedScript {
    const known = this.bySource.get(source);
    if (known && !this.evictable.has(known)) return known;
    const script = known ?? this.describe(source);
    if (!known) this.runner.checkScript(parseScript(source).code);
    const pinnedBytes = this.pinnedBytes + source.length + SCRIPT_OVERHEAD_BYTES;
    if (passesShare(pinnedBytes)) throw CACHE_FULL;
    this.pinnedBytes = pinnedBytes;
    this.index(script);
    this.exempt(script);
    return script;
  }

  clear(): void {
    for (const index of [this.byDigest, this.bySource, this.byHint, this.evictable, this.compiled])
      index.clear();
    this.evictableBytes = 0;
    this.pinnedBytes = 0;
    this.codeBytes = 0;
  }

  private describe(source: string): CachedScript {
    const { flags } = parseScript(source);
    const name = sha1Hex(source);
    return {
      kind: 'eval',
      name,
      flags,
      keepsState: false,
      main: notCompiled,
      source,
      digest: Slice.of(name),
      codeBytes: 0,
      lastUse: 0,
    };
  }

  private index(script: CachedScript): void {
    this.byDigest.set(script.name, script);
    this.bySource.set(script.source, script);
    this.byHint.set(hintOf(script.digest), script);
  }

  private compile(script: CachedScript): void {
    const { main, bytes } = this.runner.compileScript(parseScript(script.source).code);
    for (const oldest of this.compiled) {
      if (!passesShare(this.codeBytes + bytes)) break;
      this.dropCode(oldest);
    }
    script.main = main;
    script.codeBytes = bytes;
    this.codeBytes += bytes;
    this.compiled.add(script);
  }

  private dropCode(script: CachedScript): void {
    if (this.compiled.delete(script)) this.codeBytes -= script.codeBytes;
    script.main = notCompiled;
  }

  private exempt(script: CachedScript): void {
    if (this.evictable.delete(script)) this.evictableBytes -= script.source.length;
  }

  private evict(): void {
    const script = [...this.evictable].reduce((a, b) => (a.lastUse < b.lastUse ? a : b));
    this.exempt(script);
    this.dropCode(script);
    this.byDigest.delete(script.name);
    this.bySource.delete(script.source);
    this.byHint.delete(hintOf(script.digest));
    this.evictions++;
  }
}
