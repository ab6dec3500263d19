import { type BuildOptions, build, type Plugin } from 'esbuild';
import type { FunctionName } from '../../shared/runtime/stack.ts';
import { type BundleName, packageFile } from './files.ts';

/** What the functions' bundles and the CLI's have in common. */
export const BUNDLE_OPTIONS = {
  absWorkingDir: packageFile('.'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  // With tree shaking, the SDK's ES modules are two thirds the size of its CommonJS build.
  mainFields: ['module', 'main'],
  minify: true,
  // CommonJS dependencies ask for Node's own modules by `require`.
  banner: {
    js: "import { createRequire as $createRequire } from 'node:module'; const require = $createRequire(import.meta.url);",
  },
  logLevel: 'warning',
} satisfies BuildOptions;

/**
 * An `import` of one of Node's own modules reads every export, and some of those load more when they are read:
 * node:http loads all of undici. With this, a bundle gets the module itself, and reads only the exports that it uses.
 */
export const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin' }));
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

/** How to bundle a function. Its entry module, which is alike for all of them, gives the handler Lambda's runtime. */
export const functionOptions = (name: FunctionName) =>
  ({
    ...BUNDLE_OPTIONS,
    target: 'node24',
    plugins: [lazyBuiltins],
    stdin: {
      resolveDir: packageFile('.'),
      contents: `
        import { createHandler } from './functions/${name}/handler.ts';
        import { lambdaRuntime } from './shared/runtime/runtime.ts';
        export const handler = createHandler(lambdaRuntime(import.meta.url));`,
    },
  }) satisfies BuildOptions;

function optionsOf(name: BundleName): BuildOptions {
  switch (name) {
    case 'preflight':
      return { ...BUNDLE_OPTIONS, target: 'node20', entryPoints: ['cli/stack/preflight.ts'] };
    case 'guard':
    case 'worker':
      // A pod unpacks it in memory, and only CommonJS can be run from there under a name of its own.
      return {
        ...BUNDLE_OPTIONS,
        target: 'node20',
        entryPoints: [`cli/commands/${name}/pod.ts`],
        format: 'cjs',
        // Code that runs from memory has no `import()`, which the SDK uses for Node's own modules. This makes it `require`.
        supported: { 'dynamic-import': false },
        banner: {},
      };
    default:
      return functionOptions(name);
  }
}

/** A program with all that it imports, the SDK included, as one file. */
export async function buildBundle(name: BundleName): Promise<Uint8Array> {
  const { outputFiles } = await build({ ...optionsOf(name), write: false });
  return Buffer.concat(outputFiles.map(({ contents }) => contents));
}

/** Writes the CLI and its plugin to `outdir`, which has to be two folders below the package's root. */
export async function buildCli(outdir: string): Promise<void> {
  await build({
    ...BUNDLE_OPTIONS,
    entryPoints: { main: 'cli/main.ts', plugin: 'cli/stack/plugin.ts' },
    outdir,
    target: 'node20',
    // This keeps stack traces readable. The functions go without it, since it would cost a third of `route`'s CPU time.
    keepNames: true,
    // A command then loads only its own code.
    splitting: true,
    // dynalite cannot be bundled. Only a checkout loads esbuild.
    external: ['dynalite', 'esbuild'],
  });
}
