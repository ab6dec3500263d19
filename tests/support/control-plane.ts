import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { generateKeyPairSync, randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { kubeconfigText, loopbackCertificate } from '../../cli/local/stand-in/certificate.ts';
import { toolPath } from './tools.ts';

export interface ControlPlaneOptions {
  /** Token users besides `admin`, each with its groups. They have no rights until a test binds some. */
  users?: Record<string, string[]>;
  /** The URL of a webhook that reviews every other token. */
  tokenWebhook?: string;
}

/** The kernel gives its own ports from 32768 up, and could give one away before a slow server has bound it. */
const PORTS = { from: 10_000, until: 32_768 };

async function holdPort(): Promise<Server> {
  const server = createServer().listen(randomInt(PORTS.from, PORTS.until), '127.0.0.1');
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (error.code !== 'EADDRINUSE') throw error;
    return holdPort();
  }
}

/** All are held open until all are known, so that none is given twice. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = await Promise.all(Array.from({ length: count }, holdPort));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Starts etcd and kube-apiserver on loopback, and does not wait for them to be ready. */
export async function launchControlPlane({ users = {}, tokenWebhook }: ControlPlaneOptions) {
  const folder = mkdtempSync(join(tmpdir(), 'kubenudge-cluster-'));
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };

  const children = new Map<string, ChildProcess>();
  const running = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;
  const startedWith = new Map<string, Record<string, unknown>>();
  function start(name: string, flags: Record<string, unknown>) {
    startedWith.set(name, flags);
    const log = openSync(join(folder, `${name}.log`), 'w');
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    children.set(name, spawn(toolPath(name), args, { stdio: ['ignore', log, log] }));
    closeSync(log);
  }
  // Their data is thrown away, so there is nothing to shut down gently.
  const kill = () => [...children.values()].filter(running).filter((child) => child.kill('SIGKILL'));
  process.once('exit', kill);

  const { cert, key } = await loopbackCertificate();
  const accounts = Object.entries({ admin: ['system:masters'], ...users });
  const tokens = Object.fromEntries(accounts.map(([user]) => [user, randomUUID()]));
  const tokenRows = accounts.map(([user, groups]) => [tokens[user], user, user, ...(groups[0] ? [`"${groups}"`] : [])]);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const [port, clientPort, peerPort] = await freePorts(3);
  const [server, etcd, peer] = [
    `https://127.0.0.1:${port}`,
    `http://127.0.0.1:${clientPort}`,
    `http://127.0.0.1:${peerPort}`,
  ];

  start('etcd', {
    'data-dir': join(folder, 'etcd'),
    'unsafe-no-fsync': true,
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  });
  start('kube-apiserver', {
    'etcd-servers': etcd,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'tls-cert-file': write('tls.crt', cert),
    'tls-private-key-file': write('tls.key', key),
    'token-auth-file': write('tokens.csv', tokenRows.join('\n')),
    'authorization-mode': 'RBAC',
    'service-account-issuer': server,
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    'service-cluster-ip-range': '10.0.0.0/24',
    ...(tokenWebhook && {
      'authentication-token-webhook-config-file': write(
        'webhook.yaml',
        kubeconfigText('webhook', { server: tokenWebhook }),
      ),
      'authentication-token-webhook-version': 'v1',
    }),
  });

  return {
    server,
    ca: cert,
    tokens,
    write,
    /** Runs the one controller that fills service accounts' Secrets with tokens. It opens no port. */
    startTokenController: () =>
      start('kube-controller-manager', {
        kubeconfig: write('manager.yaml', kubeconfigText('manager', { server, ca: cert, token: tokens.admin })),
        controllers: 'serviceaccount-token-controller',
        'secure-port': 0,
        'leader-elect': false,
        'root-ca-file': join(folder, 'tls.crt'),
        'service-account-private-key-file': signingKey,
      }),
    assertRunning() {
      for (const [name, child] of children) {
        if (running(child)) continue;
        throw new Error(`${name} has exited:\n${readFileSync(join(folder, `${name}.log`), 'utf8').slice(-2000)}`);
      }
    },
    /** Saves a snapshot of etcd. What it returns stops both servers, restores the snapshot and starts them again. */
    async backUp() {
      const etcdctl = (...args: string[]) => promisify(execFile)(toolPath('etcdctl'), ['snapshot', ...args]);
      const snapshot = join(folder, `${randomUUID()}.db`);
      await etcdctl('save', snapshot, `--endpoints=${etcd}`);
      return async () => {
        await Promise.all(kill().map((child) => once(child, 'exit')));
        const data = join(folder, 'etcd');
        rmSync(data, { recursive: true });
        await etcdctl(
          'restore',
          snapshot,
          `--data-dir=${data}`,
          `--initial-cluster=default=${peer}`,
          `--initial-advertise-peer-urls=${peer}`,
        );
        for (const [name, flags] of startedWith) start(name, flags);
      };
    },
    async stop() {
      process.off('exit', kill);
      await Promise.all(kill().map((child) => once(child, 'exit')));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
