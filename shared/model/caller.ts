import * as z from 'zod/mini';

/** How a call was made. Callers choose their own user agents, so this is a hint and decides nothing. */
export const VIAS = ['console', 'cli', 'terraform', 'sdk', 'service', 'unknown'] as const;

/** Who made a change. It holds identifiers only. */
export const caller = z.object({
  /** A role or user ARN, a cloud's own service, or an Azure application id. */
  principal: z.optional(z.string()),
  /** The name of the session, if the principal is an assumed role. For an SSO user it is the user's name. */
  session: z.optional(z.string()),
  /** Who first signed in. Unlike a session's name, it cannot be changed by assuming another role. */
  sourceIdentity: z.optional(z.string()),
  /** If it is absent, it is `unknown`. */
  via: z.optional(z.enum(VIAS)),
});

export type Via = (typeof VIAS)[number];
export type Caller = z.infer<typeof caller>;

/** The caller alone, of a record that holds more. */
export const callerOf = ({ principal, session, sourceIdentity, via }: Caller): Caller => ({
  principal,
  session,
  sourceIdentity,
  via,
});
