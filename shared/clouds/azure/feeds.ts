/** Each subscription sends its events through Event Grid. It has no regular signal, so its own events prove it. */
import type { Feeds } from '../cloud.ts';

/** The label of Azure's feeds. */
export const ALL_REGIONS = 'global';

export const FEEDS: Feeds = {
  label: ALL_REGIONS,
  of: ({ account }) => ({ account, region: ALL_REGIONS }),
  lackOf: ({ azure }) => (azure ? undefined : { reason: 'no-azure-function' }),
  lacks: {
    'no-azure-function': {
      meaning: 'the stack has no azure function; set azure.secretId',
      need: () => 'the azure function (azure.secretId)',
    },
  },
  fixUnheard: () => 'subscribe it and keep it live, as docs/azure.md shows',
  fixSilent: 'nothing has changed in it lately, or Event Grid cannot deliver; keep it live as docs/azure.md shows',
};
