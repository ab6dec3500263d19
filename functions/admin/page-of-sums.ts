import { LIMITS } from '../../shared/limits.ts';

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/**
 * Adds parts up for one answer of the function. Summing after every part would be slow, and summing only at the end
 * would need too much memory, so the parts are summed whenever they reach the size of an answer.
 */
export class PageOfSums<Part> {
  readonly #sum: (parts: readonly Part[]) => Part[];
  #parts: Part[] = [];
  #bytes = 0;

  constructor(sum: (parts: readonly Part[]) => Part[]) {
    this.#sum = sum;
  }

  /** Returns false once the page is full. The parts are added even then, so they must be no larger than a table item. */
  add(parts: readonly Part[]): boolean {
    this.#parts.push(...parts);
    this.#bytes += bytesOf(parts);
    if (this.#bytes < LIMITS.adminListBytes) return true;
    this.#parts = this.sums();
    this.#bytes = bytesOf(this.#parts);
    return this.#bytes < LIMITS.adminListBytes / 2;
  }

  sums(): Part[] {
    return this.#sum(this.#parts);
  }
}
