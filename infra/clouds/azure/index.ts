import { AZURE } from '../../../shared/clouds/azure/settings.ts';
import type { CloudInfra } from '../cloud.ts';

/** It has no template, since one command subscribes the function's URL (docs/azure.md). */
export const azure = {
  ...AZURE,
  webhook: {
    sender: 'Event Grid',
    description: "Puts Azure Event Grid's events on the events queue",
    secretOf: (config) => config.azure?.secretId,
  },
} satisfies CloudInfra;
