/**
 * Removes what kubectl and Helm print besides objects. Those lines are left empty, so that errors still give the right
 * line numbers.
 */

/** What kubectl writes to standard error, which `2>&1` puts among the objects. The last is klog's form. */
const KUBECTL_NOTICES = /^(?:\p{Cc}\[[\d;]*m)?(?:Warning:|No resources found|[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ ).*/gmu;

/** Helm's lines about a pull from an OCI registry, its headings, and its warnings and logs. */
const HELM_NOTICES = /^\ufeff?(?:(?:Pulled|Digest|WARNING): |(?:HOOKS|MANIFEST):|\w+\.go:\d+: |level=[A-Z]+ ).*/gm;

/** `helm install` and `helm get all` describe a release above its objects, and print the chart's notes below them. */
const HELM_RELEASE = /^NAME: .*\s+^LAST DEPLOYED: [\s\S]*?(?=^(?:HOOKS|MANIFEST):|$(?![\s\S]))/gm;
const HELM_NOTES = /^NOTES:[\s\S]*?(?=^(?:---\s*\n# Source: |apiVersion:)|$(?![\s\S]))/gm;

/** How Helm begins each object. */
const HELM_OBJECT = /^---\s*\n# Source: /m;

const ERRORS = [
  ['kubectl', /^(?:Error from server|error:|Unable to connect to the server|The connection to the server).*/gm],
  ['Helm', /^Error: .*/gm],
] as const;

const blank = (text: string): string => text.replace(/[^\r\n]+/g, '');

/** Helm says much else while it fetches a chart, all of it above the first object. */
function withoutPreamble(text: string): string {
  const preamble = text.slice(0, Math.max(text.search(HELM_OBJECT), 0));
  return preamble.includes('apiVersion') ? text : blank(preamble) + text.slice(preamble.length);
}

/** `failure` describes the first error message that was removed, as in `an error of Helm: …`. */
export function withoutChatter(saved: string): { text: string; failure: string | undefined } {
  const [failure] = ERRORS.flatMap(
    ([tool, error]) => saved.match(error)?.map((line) => `an error of ${tool}: ${line}`) ?? [],
  );
  const chatter = [HELM_RELEASE, HELM_NOTES, HELM_NOTICES, KUBECTL_NOTICES, ...ERRORS.map(([, error]) => error)];
  return { text: withoutPreamble(chatter.reduce((text, pattern) => text.replace(pattern, blank), saved)), failure };
}
