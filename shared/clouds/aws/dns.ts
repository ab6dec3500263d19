import { dnsName } from '../dns.ts';

/**
 * A record's name that is followed by `@` is read as in a zone file: unless it ends in a dot, it is relative to the
 * zone's domain, and `@` alone is the domain itself. An event does not say where the domain starts, so it gives a key
 * for each place. To bound those, a relative name counts only by its first three labels.
 */
function recordName(record: string): string {
  if (!record.endsWith('@')) return dnsName(record);
  const name = record.slice(0, -1);
  return name.endsWith('.') ? dnsName(name) : `${dnsName(name).split('.', 3).join('.')}@`;
}

/** One spelling of `ZONE`, or of a record's `ZONE/name/TYPE[/set id]`. A name may hold a slash (RFC 2317). */
export function route53Name(text: string): string {
  const name = text.replace(/^\/?(hostedzone|delegationset)\//i, '');
  const [, zone, record, type, set = ''] =
    /^([^/]+)\/(.+?)\/(A|AAAA|CAA|CNAME|DS|HTTPS|MX|NAPTR|NS|PTR|SOA|SPF|SRV|SSHFP|SVCB|TLSA|TXT)(\/.*)?$/i.exec(
      name,
    ) ?? [];
  if (zone === undefined || record === undefined || type === undefined) return name;
  return `${zone.toUpperCase()}/${recordName(record)}/${type.toUpperCase()}${set === '/' ? '' : set}`;
}
