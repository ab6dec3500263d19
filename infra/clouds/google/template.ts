import { MINUTE } from '../../../shared/clock.ts';
import { FILTER_DIGEST, SINK_FILTER } from '../../../shared/clouds/google/canary.ts';
import { InputError } from '../../../shared/errors.ts';
import { SIGNAL_INTERVAL } from '../../../shared/model/feed.ts';
import { FUNCTION_TIMEOUTS } from '../../../shared/runtime/stack.ts';
import type { Deployment } from '../../deployment.ts';
import { functionName, namePrefix, stackName } from '../../names.ts';
import type { TemplateFlags } from '../cloud.ts';
import { quoted } from '../hcl.ts';

/** The part of the module that no setting changes. */
const FIXED_PART = 'infra/clouds/google/sink.tf';

/** A Terraform module with the sink, the topic, the subscription and a canary for each project. */
export function template({ stage, config }: Deployment, flags: TemplateFlags, read: (file: string) => string): string {
  if (flags.format === 'cloudformation' || flags.json)
    throw new InputError("Google Cloud's template is Terraform, and is printed as HCL");
  if (flags.account !== undefined || flags.trail)
    throw new InputError('--account and --trail are for the template of AWS');
  const serviceAccount = config.google?.serviceAccount;
  return `variable "endpoint" {
  description = "The URL of the function ${functionName(stage, 'google')}."
  type        = string
}

variable "service_account" {
  description = "The hub's google.serviceAccount. This module creates it, and puts the topic in its project."
  type        = string${serviceAccount ? `\n  default     = ${quoted(serviceAccount)}` : ''}
}

locals {
  name            = ${quoted(namePrefix(stage))}
  audience        = ${quoted(stackName(stage))}
  push_seconds    = ${FUNCTION_TIMEOUTS.google + 5}
  canary_schedule = "*/${SIGNAL_INTERVAL / MINUTE} * * * *"

  # The canaries tell the hub this digest, by which it knows that the filter passes all that it needs.
  filter        = ${quoted(SINK_FILTER)}
  filter_digest = substr(sha256(local.filter), 0, ${FILTER_DIGEST.length})
}

${read(FIXED_PART).trimEnd()}`;
}
