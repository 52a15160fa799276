import { type Handle, type Memory, offsetOf } from '../memory/memory';
import { type HandleVisitor, NO_NODE } from './nodes';

const PAGE_LABELS = 63;
/** A page's nodes are followed by how many of them are set. */
const PAGE_BYTES = (PAGE_LABELS + 1) * 4;

/** A node for each label, in pages of labels that follow each other. A page that is empty goes. */
export class Labels {
  size = 0;
  private readonly pages = new Map<number, Handle>();

  constructor(private readonly memory: Memory) {}

  get(label: number): number {
    const page = this.pages.get(Math.floor(label / PAGE_LABELS));
    return page === undefined ? NO_NODE : this.memory.words(page)[startOf(page) + (label % PAGE_LABELS)];
  }

  /** NO_NODE forgets a label that is there. Only a new label can run out of memory. */
  set(label: number, node: number): void {
    const number = Math.floor(label / PAGE_LABELS);
    const page = this.pages.get(number) ?? this.addPage(number);
    const words = this.memory.words(page);
    const at = startOf(page) + (label % PAGE_LABELS);
    const change = Number(node !== NO_NODE) - Number(words[at] !== NO_NODE);
    words[at] = node;
    words[startOf(page) + PAGE_LABELS] += change;
    this.size += change;
    if (words[startOf(page) + PAGE_LABELS] > 0) return;
    this.memory.free(page);
    this.pages.delete(number);
  }

  visitSlots(visit: HandleVisitor): void {
    for (const [number, page] of this.pages) this.pages.set(number, visit(page));
  }

  private addPage(number: number): Handle {
    const page = this.memory.allocate(PAGE_BYTES);
    const countAt = startOf(page) + PAGE_LABELS;
    this.memory.words(page).fill(NO_NODE, startOf(page), countAt)[countAt] = 0;
    this.pages.set(number, page);
    return page;
  }
}

function startOf(page: Handle): number {
  return offsetOf(page) >>> 2;
}
