/** One spelling of a DNS name: lower case, no trailing dot, and `*` where Route 53 writes `\052`. */
export const dnsName = (name: string): string =>
  name
    .replace(/\\{1,2}([0-3][0-7]{2})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)))
    .toLowerCase()
    .replace(/\.$/, '');
