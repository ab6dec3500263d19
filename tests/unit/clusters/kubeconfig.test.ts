import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { loopbackCertificate } from '../../../cli/local/stand-in/certificate.ts';
import { HOUR, systemClock } from '../../../shared/clock.ts';
import { InputError } from '../../../shared/errors.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { kubeconfigAccess, kubeconfigContexts } from '../../../shared/kubernetes/kubeconfig.ts';
import { inClusterAccess } from '../../../shared/kubernetes/pod.ts';
import { createClusterPool } from '../../../shared/kubernetes/pool.ts';
import { proxyOf } from '../../../shared/kubernetes/proxy.ts';
import { runCli } from '../../support/cli.ts';
import { startStandIn } from '../../support/stand-in.ts';

const standIn = await startStandIn();
const { server, ca, token } = standIn.credentials;
const folder = mkdtempSync(join(tmpdir(), 'kubenudge-kubeconfig-'));

afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await standIn.close();
});

function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** The stand-in's kubeconfig, with its user replaced and its cluster or top level amended. */
function kubeconfig({ user = { token }, cluster = {}, ...top } = {}) {
  const config = parse(standIn.kubeconfig('test'));
  config.users[0].user = user;
  Object.assign(config.clusters[0].cluster, cluster);
  return write('config', stringify({ ...config, ...top }));
}

async function reach(access) {
  const client = connectCluster(access);
  return client.request({ path: '/apis' }).finally(client.close);
}

const discovery = { kind: 'APIGroupDiscoveryList' };

it('reads a file saved on Windows', async () => {
  const file = write('windows', `\ufeff${standIn.kubeconfig('test').replaceAll('\n', '\r\n')}`);
  expect(await reach(kubeconfigAccess({ file }))).toMatchObject(discovery);
});

it.each([
  [
    'unused entries that are blank or broken',
    (text) =>
      text
        .replace(
          'contexts:\n',
          'contexts:\n  - { name: blank, context: { cluster: "", user: "" } }\n  - { name: "", context: null }\n',
        )
        .replace('clusters:\n', 'clusters:\n  - { name: none, cluster: { server: "" } }\n  - name: bare\n')
        .replace('users:\n', 'users:\n  - { name: broken, user: { exec: {} } }\n'),
  ],
  ['keys that repeat', (text) => `current-context: old\n${text}`],
  ['a second document', (text) => `---\n${text}---\nkind: Config\n`],
  ['a server with no scheme', (text) => text.replace('https://', '')],
  ["YAML 1.1's booleans", (text) => text.replace(/( +)server:/, '$1insecure-skip-tls-verify: no\n$&')],
  ['JSON', (text) => JSON.stringify(parse(text), undefined, '\t')],
])('reads a file with %s', async (_, change) => {
  const clean = readFileSync(kubeconfig(), 'utf8');
  expect(change(clean)).not.toBe(clean);
  expect(await reach(kubeconfigAccess({ file: write('changed', change(clean)) }))).toMatchObject(discovery);
});

it('reads a pipe once', async () => {
  const pipe = join(folder, 'pipe');
  execFileSync('mkfifo', [pipe]);
  spawn('cp', [kubeconfig(), pipe]);
  expect(kubeconfigContexts(pipe).current).toBe('test');
  expect(await kubeconfigAccess({ file: pipe }).credentials({ refresh: true })).toMatchObject({ token });
});

/** Listens on loopback until the test ends, and gives the port. */
async function listen(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return listener.address().port;
}

/** A cluster whose server answers each request with its headers. */
async function echoingCluster() {
  const pair = await loopbackCertificate();
  const port = await listen(
    createServer(pair, ({ headersDistinct }, response) => response.end(JSON.stringify(headersDistinct))),
  );
  return { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': btoa(pair.cert) };
}

it('sends a password, and whom the user impersonates', async () => {
  const user = {
    username: 'me',
    password: 'pw',
    as: 'viewer',
    'as-uid': 7,
    'as-groups': ['a', 'b'],
    'as-user-extra': { 'acme.test/team': ['x'] },
  };
  expect(await reach(kubeconfigAccess({ file: kubeconfig({ user, cluster: await echoingCluster() }) }))).toMatchObject({
    authorization: [`Basic ${btoa('me:pw')}`],
    'impersonate-user': ['viewer'],
    'impersonate-uid': ['7'],
    'impersonate-group': ['a', 'b'],
    'impersonate-extra-acme.test%2fteam': ['x'],
  });
});

it('sends no credentials for a context with no user', async () => {
  const file = kubeconfig({
    cluster: await echoingCluster(),
    contexts: [{ name: 'test', context: { cluster: 'test' } }],
  });
  expect(await reach(kubeconfigAccess({ file }))).not.toHaveProperty('authorization');
});

it("uses an OIDC auth-provider's token", async () => {
  const idToken = [{}, { exp: 2 ** 40 }, {}]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const file = kubeconfig({ user: { 'auth-provider': { name: 'oidc', config: { 'id-token': idToken } } } });
  expect(await kubeconfigAccess({ file }).credentials()).toMatchObject({ token: idToken });
});

describe('a proxy', () => {
  /** Both proxies lead to the stand-in whatever they are asked for, and note what that was. */
  function splice(socket) {
    const upstream = connect(Number(new URL(server).port), '127.0.0.1');
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  }

  async function httpProxy(asked) {
    const proxy = createHttpServer().on('connect', ({ url, headers }, socket) => {
      if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      asked.push(url.split(':')[0]);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(socket);
    });
    return `http://me:p%40ss@127.0.0.1:${await listen(proxy)}`;
  }

  async function socksProxy(asked) {
    const proxy = createTcpServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.of(5, 0));
      const [request] = await once(socket, 'data');
      asked.push(request[3] === 1 ? request.subarray(4, 8).join('.') : request.subarray(5, -2).toString());
      socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
      splice(socket);
    });
    return `socks5://127.0.0.1:${await listen(proxy)}`;
  }

  describe.each([
    ['HTTP', httpProxy],
    ['SOCKS', socksProxy],
  ])('of %s', (_, start) => {
    it('carries every request over one connection', async () => {
      const asked = [];
      const client = connectCluster(
        kubeconfigAccess({ file: kubeconfig({ cluster: { 'proxy-url': await start(asked) } }) }),
      );
      onTestFinished(client.close);
      for (const _ of [1, 2]) expect(await client.request({ path: '/apis' })).toMatchObject(discovery);
      expect(asked).toEqual(['127.0.0.1']);
    });

    it.each(['cluster.test', '127.0.0.2'])(
      "is asked for %s by name, and cannot pass off another's certificate",
      async (host) => {
        const asked = [];
        const file = kubeconfig({ cluster: { server: `https://${host}`, 'proxy-url': await start(asked) } });
        await expect(reach(kubeconfigAccess({ file }))).rejects.toMatchObject({ fault: 'untrusted' });
        expect(asked).toEqual([host]);
      },
    );
  });

  it('is used by the local stack too, which opens a context only at its first call', async () => {
    const asked = [];
    const file = kubeconfig({ cluster: { 'proxy-url': await httpProxy(asked) } });
    const pool = createClusterPool({
      clock: systemClock,
      kubeconfig: (context) => kubeconfigAccess({ file, context }),
    });
    onTestFinished(pool.close);
    const client = pool.client({ type: 'kubeconfig', context: 'test' });
    expect(await client.request({ path: '/apis' })).toMatchObject(discovery);
    expect(asked).toEqual(['127.0.0.1']);
  });

  it('is named, without its password, when it refuses', async () => {
    const file = kubeconfig({ cluster: { 'proxy-url': (await httpProxy([])).replace('p%40ss', 'wrong') } });
    await expect(reach(kubeconfigAccess({ file }))).rejects.toThrow(
      /^unreachable: .* through the proxy 127\.0\.0\.1:\d+ failed.*407/,
    );
  });

  it.each([
    ['https://api.acme.test', '', true],
    ['https://localhost:6443', '', false],
    ['https://127.0.0.9', '', false],
    ['https://[::1]', '', false],
    ['https://api.acme.test', '*', false],
    ['https://api.acme.test', 'other.test, ACME.test', false],
    ['https://api.acme.test', 'me.test', true],
    ['https://api.acme.test', '*.acme.test', false],
    ['https://acme.test', '.acme.test', true],
    ['https://acme.test', 'acme.test:443', false],
    ['https://acme.test:6443', 'acme.test:443', true],
    ['https://10.1.2.3', '10.0.0.0/8', false],
    ['https://11.1.2.3', '10.0.0.0/8,11.0.0.0/99,fd00::/8', true],
    ['https://[fd00::1]', 'fd00::/8', false],
  ])('in HTTPS_PROXY, for %s with NO_PROXY=%j, is used: %s', (server, NO_PROXY, used) => {
    const proxy = proxyOf({ server, 'proxy-url': '' }, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
    expect(proxy?.href).toBe(used ? 'http://proxy.test:3128/' : undefined);
  });
});

describe('a plugin', () => {
  const answer = (status) => `echo '${JSON.stringify({ kind: 'ExecCredential', status })}'`;

  /** A kubeconfig whose plugin is this script, in a folder beside it. */
  function withPlugin(script, exec = {}, { user, cluster } = {}) {
    chmodSync(write('bin/login', `#!/bin/sh\n${script}\n`), 0o755);
    return kubeconfig({ user: { ...user, exec: { command: 'bin/login', ...exec } }, cluster });
  }

  it('is found relative to the file, and told of the cluster in KUBERNETES_EXEC_INFO', async () => {
    const apiVersion = 'client.authentication.k8s.io/v1';
    const file = withPlugin(
      `printf %s "$KUBERNETES_EXEC_INFO" > "$TOLD"; ${answer({ token })}`,
      {
        apiVersion,
        provideClusterInfo: true,
        interactiveMode: 'Never',
        env: [{ name: 'TOLD', value: join(folder, 'told') }],
      },
      { cluster: { extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'us' } }] } },
    );
    expect(await reach(kubeconfigAccess({ file }))).toMatchObject(discovery);
    expect(JSON.parse(readFileSync(join(folder, 'told'), 'utf8'))).toEqual({
      kind: 'ExecCredential',
      apiVersion,
      spec: {
        interactive: false,
        cluster: { server, 'certificate-authority-data': btoa(ca), config: { audience: 'us' } },
      },
    });
  });

  it('is found on our PATH, whichever it is given', async () => {
    vi.stubEnv('PATH', join(folder, 'bin') + delimiter + process.env.PATH);
    const file = withPlugin(answer({ token }), { command: 'login', env: [{ name: 'PATH', value: folder }] });
    expect(await kubeconfigAccess({ file }).credentials()).toMatchObject({ token });
  });

  it('shows its prompt to the user, and does not wait on an input that is no terminal', async () => {
    const file = withPlugin(`echo 'Open the link to log in' >&2; cat; ${answer({ token })}`);
    const { code, stderr } = await runCli(['coverage', '--kubeconfig', file]);
    expect([code, stderr]).toEqual([0, expect.stringContaining('Open the link to log in')]);
  });

  it.each([
    ['never', undefined, 1],
    ['later', '2999-01-01T00:00:00+01:00', 1],
    ['already', '2001-01-01T00:00:00.123456789Z', 2],
  ])('whose token expires %s is run no more than needed', async (when, expirationTimestamp, runs) => {
    const log = write(`runs-${when}`, '');
    const access = kubeconfigAccess({
      file: withPlugin(`printf x >> '${log}'; ${answer({ token, expirationTimestamp })}`),
    });
    await Promise.all([access.credentials(), access.credentials()]);
    const later = vi.spyOn(systemClock, 'now').mockReturnValue(Date.now() + HOUR);
    onTestFinished(() => later.mockRestore());
    await access.credentials();
    expect(readFileSync(log, 'utf8')).toHaveLength(runs);
  });

  it('may answer with a certificate', async () => {
    const file = withPlugin(answer({ clientCertificateData: 'c', clientKeyData: 'k' }));
    expect(await kubeconfigAccess({ file }).credentials()).toMatchObject({ cert: 'c', key: 'k' });
  });

  it('is not run where the user has a token', async () => {
    expect(await reach(kubeconfigAccess({ file: withPlugin('exit 1', {}, { user: { token } }) }))).toMatchObject(
      discovery,
    );
  });

  it.each([
    ['ended with exit code 3', 'exit 3'],
    ['is not valid', `echo ${token}`],
    ['neither a token nor a certificate', answer({ clientCertificateData: token })],
    ['printed over', 'exec yes 2>&-'],
    ['standard input is not a terminal', answer({ token }), { interactiveMode: 'Always' }],
  ])('that fails is reported with %j, and its output is not quoted', async (problem, script, exec = {}) => {
    const error = await reach(kubeconfigAccess({ file: withPlugin(script, exec) })).catch((error) => error);
    expect(error).toMatchObject({ fault: 'no-credentials', message: expect.stringContaining(problem) });
    expect(error.message).not.toContain(token);
  });
});

it('presents a client certificate, with files named relative to the kubeconfig', async () => {
  const pair = await loopbackCertificate();
  const demanding = createServer({ ...pair, ca: pair.cert, requestCert: true }, ({ socket }, response) =>
    response.end(JSON.stringify(socket.authorized)),
  );
  await once(demanding.listen(0, '127.0.0.1'), 'listening');
  write('pki/tls.crt', pair.cert);
  write('pki/tls.key', pair.key);
  const file = kubeconfig({
    user: { 'client-certificate': 'pki/tls.crt', 'client-key': 'pki/tls.key' },
    cluster: {
      server: `https://127.0.0.1:${demanding.address().port}`,
      'certificate-authority': 'pki/tls.crt',
      'certificate-authority-data': undefined,
    },
  });
  expect(await reach(kubeconfigAccess({ file })).finally(() => demanding.close())).toBe(true);
});

it('checks the certificate against tls-server-name', async () => {
  const file = kubeconfig({ cluster: { 'tls-server-name': 'other.test' } });
  await expect(reach(kubeconfigAccess({ file }))).rejects.toMatchObject({ fault: 'untrusted' });
});

it('runs a plugin again when its unexpired token is refused', async () => {
  const answer = (token) =>
    write('answer', JSON.stringify({ status: { token, expirationTimestamp: '2999-01-01T00:00:00Z' } }));
  const access = kubeconfigAccess({
    file: kubeconfig({ user: { exec: { command: 'cat', args: [answer('revoked')] } } }),
  });
  expect(await access.credentials()).toMatchObject({ token: 'revoked' });
  answer(token);
  expect(await reach(access)).toMatchObject(discovery);
});

it('reports a plugin that is not installed', async () => {
  const file = kubeconfig({ user: { exec: { command: join(folder, 'kubelogin'), installHint: 'Get it from us' } } });
  await expect(reach(kubeconfigAccess({ file }))).rejects.toThrow(
    /^no-credentials: .*kubelogin ENOENT\nGet it from us/,
  );
});

it('merges the files of KUBECONFIG as kubectl does', async () => {
  const [a, b] = ['a', 'b'].map((name) => write(name, standIn.kubeconfig(name)));
  vi.stubEnv('KUBECONFIG', [join(folder, 'absent'), a, write('blank', ''), b, a].join(delimiter));
  expect(kubeconfigContexts()).toEqual({ names: ['a', 'b'], current: 'a' });
  expect(await reach(kubeconfigAccess({ context: 'b' }))).toMatchObject(discovery);
});

it('stays with its context when the current one changes', async () => {
  const access = kubeconfigAccess({ file: kubeconfig() });
  kubeconfig({ 'current-context': 'elsewhere' });
  expect(await access.credentials({ refresh: true })).toMatchObject({ server });
});

it.each([
  ['ENOENT', () => join(folder, 'absent')],
  ['no current-context; its contexts are: none', () => write('blank', '')],
  ['cannot read the kubeconfig', () => write('broken', `users:\n- token: ${token}\n bad: [`)],
  ['save it as UTF-8', () => write('wide', Buffer.from(`\ufeff${standIn.kubeconfig('test')}`, 'utf16le'))],
  ['no context "prod"; its contexts are: test', () => kubeconfig({ 'current-context': 'prod' })],
  ['names the cluster "test", which is not defined', () => kubeconfig({ clusters: [] })],
  ['names the user "test", which is not defined', () => kubeconfig({ users: [] })],
  ['insecure-skip-tls-verify', () => kubeconfig({ cluster: { 'insecure-skip-tls-verify': true } })],
  ['not an https:// URL', () => kubeconfig({ cluster: { server: server.replace('https', 'http') } })],
  ['proxy-url is not', () => kubeconfig({ cluster: { 'proxy-url': `ftp://me:${token}@proxy` } })],
  ['without `as`', () => kubeconfig({ user: { token, 'as-groups': ['viewers'] } })],
  ['exec.command', () => kubeconfig({ user: { exec: { args: [token] } } })],
  ['names no cluster', () => kubeconfig({ contexts: [{ name: 'test', context: { cluster: '', user: '' } }] })],
])('refuses a kubeconfig at once, saying %j and quoting no token', (problem, make) => {
  const open = () => kubeconfigAccess({ file: make() });
  expect(open).toThrow(InputError);
  expect(open).toThrow(problem);
  expect(open).not.toThrow(token);
});

it('follows a tokenFile as it is rotated', async () => {
  write('token', 'first\n');
  const access = kubeconfigAccess({ file: kubeconfig({ user: { tokenFile: 'token' } }) });
  expect(await access.credentials()).toMatchObject({ token: 'first' });
  write('token', 'second\n');
  expect(await access.credentials({ refresh: true })).toMatchObject({ token: 'second' });
});

it("uses a pod's service account, and says so when there is no pod", async () => {
  vi.stubEnv('KUBERNETES_SERVICE_HOST', undefined);
  expect(() => inClusterAccess(folder)).toThrow('this is not a pod');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', new URL(server).port);
  write('var/run/secrets/kubernetes.io/serviceaccount/ca.crt', ca);
  write('var/run/secrets/kubernetes.io/serviceaccount/token', token);
  expect(await reach(inClusterAccess(folder))).toMatchObject(discovery);
});
