/** What kubenudge's pods have in common. */
import { gzipSync } from 'node:zlib';
import { InputError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { type Manifest, manifest, NAME } from './subject.ts';

/** The `node` user of the image. Kubernetes can check `runAsNonRoot` only for a numeric user. */
const USER = 1000;

/** With `CONTAINER_SECURITY`, this meets the restricted Pod Security Standard. */
export const POD_SECURITY = {
  runAsNonRoot: true,
  runAsUser: USER,
  runAsGroup: USER,
  fsGroup: USER,
  seccompProfile: { type: 'RuntimeDefault' },
};

export const CONTAINER_SECURITY = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'] },
};

/** The public image that runs a program from a ConfigMap. Any image with Node 22 or later on its PATH does. */
export const NODE_IMAGE = 'node:24.24.0-slim';

const FOLDER = `/opt/${NAME}`;
const STARTER = 'start.cjs';
const BUNDLE = 'bundle.cjs.gz';

const STARTER_CODE = `const code = require('node:zlib').gunzipSync(require('node:fs').readFileSync('${BUNDLE}'));
require('node:vm').compileFunction(code.toString(), ['require'], { filename: '${BUNDLE}' })(require);
`;

export interface MountedProgram {
  readonly configMap: Manifest;
  /** The part of a container that runs the program, in the folder that holds its files. */
  readonly container: object;
  readonly volume: object;
}

/**
 * Runs a CommonJS bundle with no image of ours. `kubectl apply` copies each object into one of its annotations, and
 * those are limited in size, so the bundle is compressed.
 */
export function mountedProgram(
  metadata: Manifest['metadata'],
  bundle: Uint8Array,
  files: Readonly<Record<string, string>>,
): MountedProgram {
  const configMap = manifest('v1', 'ConfigMap', metadata, {
    data: { [STARTER]: STARTER_CODE, ...files },
    binaryData: { [BUNDLE]: gzipSync(bundle, { level: 9 }).toString('base64') },
  });
  if (Buffer.byteLength(JSON.stringify(configMap)) > LIMITS.manifestBytes)
    throw new InputError(`the settings are too large: the ConfigMap ${metadata.name} would be too much for kubectl`);
  return {
    configMap,
    container: {
      workingDir: FOLDER,
      command: ['node', STARTER],
      volumeMounts: [{ name: 'program', mountPath: FOLDER, readOnly: true }],
    },
    volume: { name: 'program', configMap: { name: metadata.name } },
  };
}
