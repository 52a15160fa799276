import { Slice } from '../base/slice';
import type { Engine } from '../engine/engine';
import type { InfoFields, Service } from '../engine/service';
import { ScriptRunner } from './runner';
import { parseScript, type Script, sha1Hex } from './script';

/** Of the scripts that only EVAL has brought. Those of SCRIPT LOAD stay, as EVALSHA's users count on them. */
const MAX_EVAL_SCRIPTS = 500;
const MAX_EVAL_BYTES = 16 * 1024 * 1024;
export const DIGEST_CHARS = 40;
const SMALL_INTEGER_MASK = 0x3fffffff;

export interface CachedScript extends Script {
  readonly source: string;
  readonly digest: Slice;
  lastUse: number;
}

function hintOf({ block, start }: Slice): number {
  return (block.getInt32(start, true) ^ (block.getInt32(start + 4, true) << 4)) & SMALL_INTEGER_MASK;
}

/** The compiled scripts of EVAL and SCRIPT LOAD. */
export class ScriptCache implements Service {
  private readonly byDigest = new Map<string, CachedScript>();
  private readonly bySource = new Map<string, CachedScript>();
  /** By the first bytes of the digest, which spares EVALSHA a string. A miss here proves nothing. */
  private readonly byHint = new Map<number, CachedScript>();
  private readonly evictable = new Set<CachedScript>();
  private evictableBytes = 0;
  private uses = 0;
  private evictions = 0;

  constructor(private readonly engine: Engine) {}

  find(digest: Slice): CachedScript | undefined {
    if (digest.length !== DIGEST_CHARS) return undefined;
    const hinted = this.byHint.get(hintOf(digest));
    return hinted?.digest.equals(digest) ? hinted : this.byDigest.get(digest.toString().toLowerCase());
  }

  /** Marks the script as the last to evict. */
  use(script: CachedScript): CachedScript {
    script.lastUse = ++this.uses;
    return script;
  }

  forEval(source: string): CachedScript {
    const known = this.bySource.get(source);
    if (known) return this.use(known);
    const script = this.add(source);
    while (this.evictable.size >= MAX_EVAL_SCRIPTS || this.evictableBytes > MAX_EVAL_BYTES) this.evict();
    this.evictable.add(script);
    this.evictableBytes += source.length;
    return this.use(script);
  }

  load(source: string): CachedScript {
    const script = this.bySource.get(source) ?? this.add(source);
    this.pin(script);
    return script;
  }

  clear(): void {
    for (const index of [this.byDigest, this.bySource, this.byHint, this.evictable]) index.clear();
    this.evictableBytes = 0;
  }

  info(section: string): InfoFields | undefined {
    if (section === 'memory') return { number_of_cached_scripts: this.byDigest.size };
    return section === 'stats' ? { evicted_scripts: this.evictions } : undefined;
  }

  resetStats(): void {
    this.evictions = 0;
  }

  private add(source: string): CachedScript {
    const { flags, code } = parseScript(source);
    const main = this.engine.service(ScriptRunner).interpreter.compileScript(code);
    const name = sha1Hex(source);
    const script: CachedScript = {
      kind: 'eval',
      name,
      flags,
      main,
      source,
      digest: Slice.of(name),
      lastUse: 0,
    };
    this.byDigest.set(name, script);
    this.bySource.set(source, script);
    this.byHint.set(hintOf(script.digest), script);
    return script;
  }

  private pin(script: CachedScript): void {
    if (this.evictable.delete(script)) this.evictableBytes -= script.source.length;
  }

  private evict(): void {
    const script = [...this.evictable].reduce((a, b) => (a.lastUse < b.lastUse ? a : b));
    this.pin(script);
    this.byDigest.delete(script.name);
    this.bySource.delete(script.source);
    this.byHint.delete(hintOf(script.digest));
    this.evictions++;
  }
}
