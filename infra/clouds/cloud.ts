import type { CloudSettings } from '../../shared/clouds/settings.ts';
import type { Config } from '../../shared/config/schema.ts';
import type { Feed } from '../../shared/model/feed.ts';
import type { Deployment } from '../deployment.ts';

/** All that the stack and its templates ask of a cloud. */
export interface CloudInfra extends Pick<CloudSettings, 'title' | 'account'> {
  /** Absent if its events come through EventBridge. */
  readonly webhook?: Webhook;
  /** What makes the cloud send its events: a text, or a value to print as JSON. `read` gives a file of this package. */
  template?(deployment: Deployment, flags: TemplateFlags, read: (file: string) => string): string | object;
  /** Returns a function that gives the signals which a healthy feed sends at a time. The local stack and tests use it. */
  signals?(stage: string, config: Config): (feed: Feed, time: number) => SentSignal[];
}

/** The function to which a cloud posts its events. It has a public URL, since a cloud cannot sign a request for IAM. */
export interface Webhook {
  /** The service that posts, such as Event Grid. */
  readonly sender: string;
  readonly description: string;
  /** Whether it acknowledges what is no event, and so has to keep that in the dead-letter queue. */
  readonly setsJunkAside?: true;
  /** The secret that it checks, and that no other function may read. It is the `secretId` of its setting. */
  secretOf?(config: Config): string | undefined;
}

export const TEMPLATE_FORMATS = ['cloudformation', 'terraform'] as const;

/** The flags of `subscriptions template`. */
export interface TemplateFlags {
  /** Absent unless it was typed. */
  readonly format?: (typeof TEMPLATE_FORMATS)[number];
  readonly account?: string;
  readonly trail?: boolean;
  readonly json?: boolean;
}

export interface SentSignal {
  /** The sender's rule that passes it, such as `heartbeat` or `calls-2`. */
  readonly rule: string;
  readonly event: object;
}
