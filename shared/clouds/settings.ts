import type * as z from 'zod/mini';

/**
 * What kubenudge.yaml has to know of a cloud. The rest of a cloud reads the settings, so this part stands alone in the
 * cloud's `settings.ts`, which imports nothing else of it.
 */
export interface CloudSettings {
  /** What its keys start with. */
  readonly name: string;
  /** Its name in a sentence. */
  readonly title: string;
  readonly account: {
    /** What the cloud calls an account, such as `subscription`. */
    readonly noun: string;
    /** The ids that people type, in lower case. No id may fit two clouds, since a list of accounts names no cloud. */
    readonly pattern: RegExp;
    /** The same in words. */
    readonly expected: string;
  };
  /** The setting, named as the cloud is, that adds the function to which it posts its events. */
  readonly webhook?: z.ZodMiniOptional;
}
