// What WGSL or a WebGPU device cannot do is a clear error, and never a result.
import assert from 'node:assert/strict';
import { attempt, nxc, scratchFile } from '../wasm/common.mjs';

/**
 * @param {string[]} words
 * @param {string} source
 * @param {number} status
 * @param {RegExp} message
 */
function fails(words, source, status, message, env = {}) {
  const done = attempt(nxc, [...words, scratchFile('a.nx', source)], { env: { ...process.env, ...env } });
  assert.deepEqual([done.status, done.stdout], [status, ''], done.stderr);
  assert.match(done.stderr, message);
}

const build = ['build', '--target', 'wgsl', '-o', '-'];
const launch = ['run', '--device', 'webgpu'];
const kernel = (/** @type {string} */ body) => `@kernel(1)\nfunc k(out: []u32) {\n${body}\n}\n`;
const program = `${kernel('out[0] = 1')}func main() {\nvar out: [1]u32\nlaunch(k, 1, out)\nprintln("{}", out[0])\n}\n`;
const nest = Array.from({ length: 70 }, (_, i) => `while out[${i}] > 0 { out[${i}] -= 1; `).join('') + '}'.repeat(70);

fails(build, kernel('out[0] = (out[1] as f64 * 0.5) as u32'), 1, /a\.nx:3:\d+: error: this uses f64[^]*Fix:/);
fails(build, kernel(nest), 1, /a\.nx:3:\d+: error: branches and loops nest deeper[^]*Fix:/);
fails(build, 'func main() {}\n', 1, /has no kernel[^]*Fix:/);
fails([...build, '--emit', 'obj'], program, 1, /the target wgsl has only/);
fails(['run', '--target', 'wgsl'], program, 1, /no host to run them[^]*Fix:/);
fails(launch, program, 1, /there is no adapter[^]*Fix:/, { VK_ICD_FILENAMES: scratchFile('none.json', '') });
fails(launch, program, 1, /`node` is not installed[^]*Fix:/, { PATH: '/nonexistent' });
fails(
  launch,
  `@shared var big: [60000]u32\n${program.replace('= 1', '= big[out[0]]')}`,
  101,
  /WebGPU: .*workgroup storage/,
);
const huge = `import "std/mem.nx"\n${kernel('out[0] = 1')}func main() { launch(k, 1, alloc<u32>(1 << 30)) }\n`;
fails(launch, huge, 101, /a\.nx:6:\d+: trap: .*the slice for `out` has 4294967296 bytes, and the device binds/);
