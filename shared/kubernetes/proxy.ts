import type { Agent, AgentOptions } from 'node:https';
import { BlockList, isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { HttpsProxyAgent } from 'hpagent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { InputError } from '../errors.ts';
import type { ClusterEntry } from './kubeconfig-file.ts';

const SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];
/** Go sends no request for these through the environment's proxy. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** The proxy that kubectl would use: the cluster's own, or else HTTPS_PROXY unless NO_PROXY lists the server. */
export function proxyOf(cluster: ClusterEntry, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  if (cluster['proxy-url']) return parseProxy(cluster['proxy-url'], "the kubeconfig's proxy-url");
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  const exempt = [...LOOPBACK, ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (!proxy || exempt.some((entry) => exempts(entry.trim(), new URL(cluster.server)))) return undefined;
  return parseProxy(proxy.includes('://') ? proxy : `http://${proxy}`, 'HTTPS_PROXY');
}

/** The message leaves the URL out, since it may hold a password. */
function parseProxy(text: string, origin: string): URL {
  const url = URL.parse(text);
  if (url && SCHEMES.includes(url.protocol)) return url;
  throw new InputError(`${origin} is not an http://, https:// or socks5:// URL`);
}

/**
 * One entry of NO_PROXY, as Go reads it: `*`, a range, or an address or a domain, perhaps with a port. proxy-from-env
 * reads no ranges, which is how a private API server is often listed.
 */
function exempts(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(server);
  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.+?)\]?:(\d+)$/.exec(entry) ?? []);
  if (port && port !== (server.port || '443')) return false;
  const [address = '', bits] = name.split('/');
  if (isIP(address)) return isIP(address) === isIP(host) && inRange(host, address, bits);
  const domain = name.replace(/^\*\./, '.');
  return domain !== '' && (domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`));
}

function inRange(host: string, network: string, bits: string | undefined): boolean {
  const [family, allBits] = isIP(network) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= allBits)) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(bits ?? allBits), family);
  return range.check(host, family);
}

/** An agent that tunnels to a cluster, so that the proxy sees neither requests nor credentials. */
export function tunnelTo(cluster: ClusterEntry, proxy: URL, options: AgentOptions): Agent {
  if (!proxy.protocol.startsWith('socks')) return new HttpsProxyAgent({ ...options, proxy });
  // With `h` the proxy looks the name up, as it always does for kubectl. Behind a bastion, only the proxy can.
  const agent = new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), options);
  // That agent forgets a host that is an IP address, and would check the certificate against `localhost`.
  const name = cluster['tls-server-name'] || hostOf(new URL(cluster.server));
  agent.options.checkServerIdentity = (_, certificate) => checkServerIdentity(name, certificate);
  return agent;
}
