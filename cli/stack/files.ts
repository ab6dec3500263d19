import { fileURLToPath } from 'node:url';
import type { FunctionName } from '../../shared/runtime/stack.ts';

/** A file of this package, checked out or installed. The bundled CLI is in dist/cli, as deep as this module is. */
export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The programs that a cluster runs from a ConfigMap. */
export const POD_PROGRAMS = ['guard', 'worker'] as const;

/** What runs as one self-contained file each: the functions, the preflight check that osls loads, and the pods' programs. */
export type BundleName = FunctionName | 'preflight' | (typeof POD_PROGRAMS)[number];

/** Where an installed package keeps a bundle. */
export const prebuilt = (name: BundleName): string =>
  packageFile(`dist/functions/${name}.${POD_PROGRAMS.some((each) => each === name) ? 'cjs' : 'mjs'}`);

/** The environment variable by which `kubenudge deploy` has the preflight check leave its findings in a file. */
export const PLAN_FILE_VARIABLE = 'KUBENUDGE_PLAN_FILE';
