import { type CloudName, WEBHOOKS, type WebhookName } from '../../shared/config/clouds.ts';
import type { Config } from '../../shared/config/schema.ts';
import { aws } from './aws/index.ts';
import { azure } from './azure/index.ts';
import type { CloudInfra, Webhook } from './cloud.ts';
import { google } from './google/index.ts';

export const CLOUD_INFRA: Readonly<Record<CloudName, CloudInfra> & Record<WebhookName, { readonly webhook: Webhook }>> =
  { aws, azure, google };

export interface StackWebhook extends Webhook, Pick<CloudInfra, 'title' | 'account'> {
  readonly name: WebhookName;
  readonly secretId: string | undefined;
}

/** The webhooks that the settings add. */
export const webhooksOf = (config: Config): StackWebhook[] =>
  WEBHOOKS.filter((name) => config[name]).map((name) => {
    const { title, account, webhook } = CLOUD_INFRA[name];
    return { ...webhook, name, title, account, secretId: webhook.secretOf?.(config) };
  });
