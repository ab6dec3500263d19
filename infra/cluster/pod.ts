/** What kubenudge's pods have in common. */
import { gzipSync } from 'node:zlib';
import { InputError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { SETTINGS_FILE } from '../../shared/runtime/stack.ts';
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

/** The public image that runs a program from a ConfigMap. Any image with Node 22 or later on its PATH will do. */
export const NODE_IMAGE = 'node:24.24.0-slim';

const FOLDER = `/opt/${NAME}`;
const STARTER = 'start.cjs';
const BUNDLE = 'bundle.cjs.gz';

/** Room in a ConfigMap for its metadata and the starter. */
const OVERHEAD_BYTES = 2048;

const starterFor = (paths: readonly string[]): string =>
  `const parts = ${JSON.stringify(paths)}.map((path) => require('node:fs').readFileSync(path));
const code = require('node:zlib').gunzipSync(Buffer.concat(parts));
require('node:vm').compileFunction(code.toString(), ['require'], { filename: '${BUNDLE}' })(require);
`;

export interface MountedProgram {
  readonly configMaps: readonly Manifest[];
  /** The part of a container that runs the program, in the folder that holds its settings. */
  readonly container: object;
  readonly volumes: readonly object[];
}

/**
 * Runs a CommonJS bundle with no image of ours. `kubectl apply` copies each object into one of its annotations, and those
 * are limited in size. So the bundle is compressed, and what the first ConfigMap has no room for goes into further ones.
 */
export function mountedProgram(metadata: Manifest['metadata'], bundle: Uint8Array, settings: unknown): MountedProgram {
  const files = { [SETTINGS_FILE]: JSON.stringify(settings) };
  // In whole groups of four characters, so that each part is valid base64 by itself.
  const roomBeside = (bytes: number): number => Math.floor((LIMITS.manifestBytes - OVERHEAD_BYTES - bytes) / 4) * 4;
  const firstRoom = roomBeside(Buffer.byteLength(JSON.stringify(files)));
  if (firstRoom <= 0)
    throw new InputError(`the settings are too large: the ConfigMap ${metadata.name} would be too much for kubectl`);

  const whole = gzipSync(bundle, { level: 9 }).toString('base64');
  const parts = [{ suffix: '', text: whole.slice(0, firstRoom) }];
  for (let start = firstRoom; start < whole.length; start += roomBeside(0))
    parts.push({ suffix: `-${parts.length + 1}`, text: whole.slice(start, start + roomBeside(0)) });
  const data = {
    [STARTER]: starterFor(parts.map(({ suffix }) => (suffix ? `../${NAME}${suffix}/${BUNDLE}` : BUNDLE))),
    ...files,
  };

  return {
    configMaps: parts.map(({ suffix, text }) =>
      manifest(
        'v1',
        'ConfigMap',
        { ...metadata, name: metadata.name + suffix },
        { ...(suffix === '' && { data }), binaryData: { [BUNDLE]: text } },
      ),
    ),
    container: {
      workingDir: FOLDER,
      command: ['node', STARTER],
      volumeMounts: parts.map(({ suffix }) => ({
        name: `program${suffix}`,
        mountPath: FOLDER + suffix,
        readOnly: true,
      })),
    },
    volumes: parts.map(({ suffix }) => ({ name: `program${suffix}`, configMap: { name: metadata.name + suffix } })),
  };
}
