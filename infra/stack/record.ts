/** What a stack's template says of the deploy that made it, so that the next deploy can tell what it would change. */
import * as z from 'zod/mini';
import manifest from '../../package.json' with { type: 'json' };
import { LIMITS } from '../../shared/limits.ts';

/** The one release whose stacks have no record. */
export const UNRECORDED_VERSION = '0.1.0';

/** Later formats have to keep `version`: it is how an older release knows that its deploy is a downgrade. */
export const deployRecord = z.object({
  format: z.number(),
  version: z.string(),
  /** False if the deploy found no settings file, and so took the defaults. */
  settingsFile: z.catch(z.boolean(), true),
  /** The settings as JSON. Without it, they are only in the functions' zips. */
  settings: z.catch(z.optional(z.string()), undefined),
});

export type DeployRecord = z.infer<typeof deployRecord>;

export const RECORD_FORMAT = 1;

/** Serverless would take `${...}` for a variable, and CloudFormation gives back `?` for what is not ASCII. */
const escaped = (json: string): string =>
  json.replace(/[$\u007f-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The part of the template that holds the record. */
export function record(settings: unknown, settingsFile: boolean): { Metadata: { kubenudge: DeployRecord } } {
  const json = escaped(JSON.stringify(settings));
  const fits = json.length <= LIMITS.recordedSettingsBytes;
  return {
    Metadata: {
      kubenudge: { format: RECORD_FORMAT, version: manifest.version, settingsFile, ...(fits && { settings: json }) },
    },
  };
}
