import { LIMITS } from '../../shared/limits.ts';

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Adds parts up for one answer of the function. Summing in bunches keeps both the time and the memory in proportion. */
export class PageOfSums<Part> {
  readonly #sum: (parts: readonly Part[]) => Part[];
  #parts: Part[] = [];
  #bytes = 0;

  constructor(sum: (parts: readonly Part[]) => Part[]) {
    this.#sum = sum;
  }

  /** False once the page is full. It then holds these parts too, which must fit one table item. */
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
