import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  promises,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Steps } from '../../../store/rdb/format';
import { LoadError, requireFolder } from '../disk';
import { replaceFileNow, syncFolder, temporaryPathOf } from '../files';
import { FileLock } from '../locks/file-lock';
import type { Parts } from '../parts';
import {
  formatManifest,
  type Manifest,
  type Part,
  type PartKind,
  parseManifest,
  partNamed,
  partsOf,
} from './manifest';

const PART_ENDING = /^\.(\d+)\.(base|incr)\.(?:rdb|aof)$/;

/** The log's files on disk. The manifest alone says which of them count, and it is replaced atomically. */
export class LogFolder {
  readonly path: string;
  readonly manifestPath: string;
  /** Where a log from before Redis 7 would be: one file, beside the folder. */
  readonly singleFilePath: string;
  /** Undefined while there is no log. */
  manifest: Manifest | undefined;
  readonly lock: FileLock;
  private readonly prefix: string;

  constructor({ engine, locks }: Parts, onLockLost: () => void) {
    const { config } = engine;
    const dir = requireFolder(config);
    this.prefix = config.get('appendfilename');
    this.path = join(dir, config.get('appenddirname'));
    this.manifestPath = this.pathOf(`${this.prefix}.manifest`);
    this.singleFilePath = join(dir, this.prefix);
    this.lock = new FileLock(engine, locks, onLockLost);
  }

  /** The files to load, in order. */
  get paths(): string[] {
    return this.manifest ? partsOf(this.manifest).map(({ name }) => this.pathOf(name)) : [];
  }

  get bytes(): number {
    return this.paths.reduce((sum, path) => sum + statSync(path).size, 0);
  }

  get temporaryBasePath(): string {
    return this.pathOf(`temp-${this.prefix}.base.rdb`);
  }

  get receivingPath(): string {
    return this.pathOf(`temp-received-${this.prefix}.base.rdb`);
  }

  /** Makes the folder if need be, and locks it. */
  *claim(): Steps {
    if (mkdirSync(this.path, { recursive: true })) syncFolder(dirname(this.path));
    yield* this.lock.claimInSteps(this.pathOf(this.prefix));
  }

  readManifest(): void {
    const { manifestPath } = this;
    if (existsSync(manifestPath)) {
      this.manifest = parseManifest(readFileSync(manifestPath), manifestPath);
      return;
    }
    // The temporary manifest tells a first rewrite that was cut short from a log that has lost its manifest.
    const marker = temporaryPathOf(manifestPath);
    if (this.partsOnDisk().length > 0 && !existsSync(marker)) {
      throw new LoadError(manifestPath, 'it is missing, though the folder holds files of a log');
    }
    this.manifest = undefined;
    writeFileSync(marker, '');
  }

  pathOf(name: string): string {
    return join(this.path, name);
  }

  /** Numbered above every file that is listed or lies about, so that nothing is ever overwritten. */
  nextPart(kind: PartKind): Part {
    this.lock.confirm();
    const { base, increments = [] } = this.manifest ?? {};
    const listed = kind === 'base' ? base : increments.at(-1);
    const present = this.partsOnDisk().filter(({ isBase }) => isBase === (kind === 'base'));
    const sequence = 1 + Math.max(listed?.sequence ?? 0, ...present.map((part) => part.sequence));
    return partNamed(this.prefix, kind, sequence);
  }

  /** Opens a new, empty increment. The descriptor is the caller's. */
  createIncrement(isListed: boolean): { part: Part; fd: number } {
    const { base, increments = [] } = this.manifest ?? {};
    const part = this.nextPart('increment');
    const fd = openSync(this.pathOf(part.name), 'ax');
    try {
      if (isListed) this.publish({ base, increments: [...increments, part] });
    } catch (error) {
      closeSync(fd);
      throw error;
    }
    return { part, fd };
  }

  private publish(manifest: Manifest): void {
    this.lock.confirm();
    replaceFileNow(this.manifestPath, (write) => write(formatManifest(manifest)), this.lock.confirm);
    this.manifest = manifest;
  }

  /** Publishes a manifest with a new base. The promise is for deleting the files before it, and never rejects. */
  replaceAll(manifest: Manifest): Promise<unknown> {
    const old = new Set([...this.paths, ...this.partsOnDisk().map(({ name }) => this.pathOf(name))]);
    this.publish(manifest);
    for (const path of this.paths) old.delete(path);
    return Promise.allSettled([...old].map((path) => promises.rm(path)));
  }

  private partsOnDisk(): (Part & { readonly isBase: boolean })[] {
    return readdirSync(this.path).flatMap((name) => {
      const match = name.startsWith(this.prefix) && PART_ENDING.exec(name.slice(this.prefix.length));
      return match ? [{ name, sequence: Number(match[1]), isBase: match[2] === 'base' }] : [];
    });
  }
}
