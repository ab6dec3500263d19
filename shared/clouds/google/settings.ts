import * as z from 'zod/mini';
import { id } from '../../config/ids.ts';
import type { CloudSettings } from '../settings.ts';

/** The form of a project's id, and of a service account's. */
const ID = '[a-z][a-z0-9-]{4,28}[a-z0-9]';

const serviceAccount = id(
  new RegExp(`^${ID}@${ID}\\.iam\\.gserviceaccount\\.com$`),
  'the e-mail of a service account, such as kubenudge-push@my-project.iam.gserviceaccount.com',
);

export const GOOGLE = {
  name: 'google',
  title: 'Google Cloud',
  account: {
    noun: 'project',
    // Never a project's number, which may have 12 digits. Some old ids start with a domain, as in `example.com:shop-prod`.
    pattern: new RegExp(`^([a-z0-9-]+(\\.[a-z0-9-]+)+:)?${ID}$`),
    expected: 'a Google Cloud project id',
  },
  webhook: z.optional(z.strictObject({ serviceAccount })),
} as const satisfies CloudSettings;
