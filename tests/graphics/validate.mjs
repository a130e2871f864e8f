// Fails if Tint has any message about the WGSL on the standard input. It needs no driver.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { create } from 'webgpu';

const code = readFileSync(0, 'utf8');
assert.match(code, /@fragment/);
const dawn = create(['backend=null']);
const device = await (await dawn.requestAdapter())?.requestDevice();
const info = await device?.createShaderModule({ code }).getCompilationInfo();
assert.deepEqual(
  info?.messages.map(({ lineNum, message }) => `${lineNum}: ${message}`),
  [],
);
process.exit(0);
