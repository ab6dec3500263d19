import { fitsGlob } from '../../glob.ts';

/** A role's name is unique in its account, so its IAM path and a session's name say nothing more. */
const withoutPath = (principal: string): string =>
  principal
    .replace(/^(arn:[^:]*):sts::([^:]*):assumed-role\/([^/]+).*$/is, '$1:iam::$2:role/$3')
    .replace(/^(arn:[^:]*:iam::[^:]*:(?:role|user)\/).*\//is, '$1');

/** Whether a principal is the configured role or user, however either is spelled. */
export function isPrincipal(pattern: string, principal: string): boolean {
  const plain = withoutPath(principal);
  if (fitsGlob(pattern, plain)) return true;
  // `role/platform/*` picks roles by their path, and would pick every role without it.
  const picksByPath = /:(role|user)\/.+\/[^/]*\*[^/]*$/i.test(pattern);
  return !picksByPath && fitsGlob(withoutPath(pattern), plain);
}
