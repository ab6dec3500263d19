/** What the CLI and the admin function say to each other. Each names its version, and works only with the same one. */
import * as z from 'zod/mini';
import manifest from '../../package.json' with { type: 'json' };
import { shortText } from './inputs.ts';

export const VERSION = manifest.version;

/** A request must not have a field `v`. A stack of 0.2.0 or earlier checks no version, and would carry out one with `v: 1`. */
export const adminRequest = z.object({
  version: z.string(),
  operation: shortText,
  /** Who the CLI says is calling. Lambda does not tell a function, so only CloudTrail can vouch for it. */
  caller: z.optional(shortText),
  /** The stack repeats these in the commands that its answer suggests. */
  stackFlags: z._default(z.readonly(z.array(z.string())), []),
  input: z.unknown(),
});

/** A user's mistake is a result: as a function error it would count as a fault of the stack. */
export const adminResponse = z.union([
  // The CLI of every version prints an error of this form, `v` included, so the form must never change.
  z.object({
    v: z.literal(1),
    version: z.string(),
    error: z.object({ type: z.enum(['input', 'operation']), message: z.string() }),
  }),
  z.object({ version: z.string(), output: z.unknown() }),
]);

export type AdminRequest = z.infer<typeof adminRequest>;
export type AdminResponse = z.infer<typeof adminResponse>;

const UNNAMED = '0.2.0 or earlier';

/** Why the two cannot work together, if they differ. A missing version stands for one that names none. */
export function versionConflict(
  { cli = UNNAMED, stack = UNNAMED }: { cli?: string; stack?: string },
  upgrade = 'deploy it',
): string | undefined {
  if (cli === stack) return undefined;
  const advice = `install the stack's version of the CLI or, if the CLI is the newer one, ${upgrade}`;
  return `the CLI is kubenudge ${cli}, but the stack runs ${stack}\n  ${advice}`;
}
