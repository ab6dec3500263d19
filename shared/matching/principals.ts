import { CLOUDS } from '../clouds/index.ts';
import { fitsGlob } from '../glob.ts';

/** Whether an event's principal is the configured one, which may be a glob or another spelling that its cloud has. */
export function samePrincipal(configured: string, principal: string | undefined): boolean {
  if (principal === undefined) return false;
  const pattern = configured.trim();
  return fitsGlob(pattern, principal) || CLOUDS.some((cloud) => cloud.isPrincipal?.(pattern, principal));
}
