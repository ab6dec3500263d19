import { writeFile } from 'node:fs/promises';
import { InputError, messageOf } from '../../../shared/errors.ts';
import { note } from '../../output.ts';
import type { Facts } from './gather.ts';
import type { Summary } from './summary.ts';

/** The chart library is loaded only here, so no other command waits for it. */
export async function writePage(file: string, summary: Summary, facts: Facts, title?: string): Promise<void> {
  const { formatPage } = await import('./page/page.ts');
  await writeFile(file, formatPage(summary, facts, title)).catch((error: unknown) => {
    throw new InputError(`cannot write ${file}: ${messageOf(error)}`, { cause: error });
  });
  note(`Wrote ${file}.`);
}
