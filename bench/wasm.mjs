// node bench/wasm.mjs NXC [--runs N] [--tiered] FOLDER-OR-FILE...
// Each program as WebAssembly, beside its C twin from clang.
// Both run on Node's own WASI: in V8's optimizing tier, as under `nxc run`, or with --tiered as in a browser.
// A time is the least CPU time from compiling to exiting.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

const C_FLAGS = ['--target=wasm32-wasi', '-O2', '-msimd128', '-ffp-contract=off', '-fno-math-errno', '-fwrapv'];
// The same stack as Nx's, and no debug information from the C library.
const LINK_FLAGS = ['-Wno-deprecated', '-Wl,-z,stack-size=8388608', '-Wl,--strip-debug'];
const NODE_FLAGS = ['--no-warnings', '--no-turbo-fast-api-calls'];
const HOST = `
  const { WASI } = require('node:wasi');
  const wasi = new WASI({ version: 'preview1', args: process.argv.slice(1), returnOnExit: true });
  const bytes = require('node:fs').readFileSync(process.argv[1]);
  const before = process.cpuUsage();
  const imports = { wasi_snapshot_preview1: wasi.wasiImport };
  process.exitCode = wasi.start(new WebAssembly.Instance(new WebAssembly.Module(bytes), imports));
  const { user, system } = process.cpuUsage(before);
  require('node:fs').writeSync(1, '\\n' + (user + system) / 1e6);`;

const { values, positionals } = parseArgs({
  options: { runs: { type: 'string' }, tiered: { type: 'boolean' } },
  allowPositionals: true,
});
const [nxc, ...places] = positionals;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'nxc-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

/** @type {(program: string, words: string[]) => string} */
const run = (program, words) => execFileSync(program, words, { encoding: 'latin1', maxBuffer: 1 << 28 });
/** @param {string[]} cells */
const row = ([title, ...cells]) => console.log(title.padEnd(16) + cells.map((cell) => cell.padStart(14)).join(''));

/** The newest one that has its libraries for WebAssembly. */
function findClang() {
  const folders = (process.env.PATH ?? '').split(':').filter((folder) => fs.existsSync(folder));
  const versioned = folders.flatMap((folder) => fs.readdirSync(folder)).filter((name) => /^clang-\d+$/.test(name));
  const probe = [...C_FLAGS, ...LINK_FLAGS, '-xc', '-', '-o', path.join(scratch, 'probe.wasm')];
  const names = [...versioned.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })), 'clang'];
  const found = names.find((name) => spawnSync(name, probe, { input: 'int main(void) {}' }).status === 0);
  if (!found) throw new Error('no clang can link for wasm32-wasi; `make bench` installs what it needs');
  return found;
}
const clang = findClang();

/**
 * Runs the modules in turns, and checks that they print the same.
 * @param {string[]} modules
 * @param {string[]} words
 */
function leastTimes(modules, words) {
  const times = modules.map(() => Infinity);
  const outputs = new Set();
  for (let turn = 0; turn < Number(values.runs ?? 5); turn++) {
    modules.forEach((module, i) => {
      const output = run(process.execPath, [
        ...NODE_FLAGS,
        values.tiered ? '--liftoff' : '--no-liftoff',
        '--eval',
        HOST,
        module,
        ...words,
      ]);
      outputs.add(output.slice(0, output.lastIndexOf('\n')));
      times[i] = Math.min(times[i], Number(output.slice(output.lastIndexOf('\n'))));
    });
  }
  if (outputs.size !== 1) throw new Error("the output of nxc's build differs from that of clang's");
  return times;
}

/**
 * Prints the program's row, and gives the ratio of its times.
 * @param {string} source
 */
function compare(source) {
  const modules = ['nxc.wasm', 'clang.wasm'].map((name) => path.join(scratch, name));
  run(nxc, ['build', '-O2', '--target', 'wasm32-wasi', source, '-o', modules[0]]);
  run(clang, [...C_FLAGS, ...LINK_FLAGS, source.replace(/\.nx$/, '.c'), '-o', modules[1]]);
  const words = /^\/\/ bench-args:(.*)$/m.exec(fs.readFileSync(source, 'utf8'))?.[1].match(/\S+/g) ?? [];
  const [ours, theirs] = leastTimes(modules, words);
  const sizes = modules.map((module) => fs.statSync(module).size.toLocaleString('en'));
  row([path.basename(source, '.nx'), ...[ours, theirs, ours / theirs].map((figure) => figure.toFixed(3)), ...sizes]);
  return ours / theirs;
}

console.log(`Node ${process.versions.node}; ${run(clang, ['--version']).split('\n')[0]}`);
row(['program', 'nxc s', 'clang s', 'nxc/clang', 'nxc bytes', 'clang bytes']);
const ratios = [];
for (const place of places) {
  const files = place.endsWith('.nx') ? [place] : fs.readdirSync(place).map((name) => path.join(place, name));
  ratios.push(...files.filter((file) => file.endsWith('.nx')).map(compare));
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  console.log(`geomean: ${mean.toFixed(3)} against clang (the ${ratios.length} programs above)`);
}
