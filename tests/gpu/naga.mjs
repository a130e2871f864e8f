// naga, inside Deno, accepts the shader of every case. Deno has no subgroups, so shaders with those are left out.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { nxc, run, scratchFile } from '../wasm/common.mjs';

const checker = `
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
for (const file of Deno.args) {
  device.pushErrorScope('validation');
  device.createShaderModule({ code: Deno.readTextFileSync(file) });
  const error = await device.popErrorScope();
  if (error) console.log(file, error.message);
}`;

/** @param {string[]} files */
function complaints(files) {
  const deno = `.tools/deno/node_modules/@deno/linux-${process.arch}-glibc/deno`;
  const env = {
    ...process.env,
    VK_ICD_FILENAMES: '/usr/lib/chromium/vk_swiftshader_icd.json',
    DENO_NO_UPDATE_CHECK: '1',
  };
  return run(deno, ['run', '--allow-read', scratchFile('check.mjs', checker), ...files], { env });
}

const folder = 'tests/cases/gpu';
const shaders = fs.readdirSync(folder).flatMap((name) => {
  const hasKernel = name.endsWith('.nx') && fs.readFileSync(path.join(folder, name), 'utf8').includes('@kernel');
  if (!hasKernel) return [];
  const code = run(nxc, ['build', '--target', 'wgsl', '-o', '-', path.join(folder, name)]);
  return code.startsWith('enable subgroups') ? [] : [scratchFile(`${name}.wgsl`, code)];
});
assert(shaders.length > 10);
assert.equal(complaints(shaders), '');
assert.notEqual(complaints([scratchFile('wrong.wgsl', 'fn f() -> u32 { return 1.5f; }')]), '');
