// validate.mjs FILE...: fails if Tint has any message about this WGSL. It needs no driver.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { create } from 'webgpu';

const files = process.argv.slice(2);
assert.notEqual(files.length, 0);
const dawn = create(['backend=null']);
const device = await (await dawn.requestAdapter())?.requestDevice({ requiredFeatures: ['subgroups'] });
for (const file of files) {
  const info = await device?.createShaderModule({ code: readFileSync(file, 'utf8') }).getCompilationInfo();
  assert.deepEqual(
    info?.messages.map(({ lineNum, message }) => `${file}:${lineNum}: ${message}`),
    [],
  );
}
process.exit(0);
