// A kernel runs from what `--emit header` writes and a WebGPU device alone.
import assert from 'node:assert/strict';
import path from 'node:path';
import { create, globals } from 'webgpu';
import { nxc, run, scratch, scratchFile } from '../wasm/common.mjs';

const source = scratchFile(
  'filter.nx',
  `struct Range { low: i16, high: i16 }

@kernel(4)
func filter(scale: f32, bias: i64, range: Range, items: []const i16, out: []f32) {
    let i = 4 * __gpu_block_id_x() + __gpu_thread_id_x()
    assert(items[i] != 13, "unlucky \\" */ \`")
    out[i] = scale * (min(max(items[i], range.low), range.high) as i64 + bias) as f32
}
`,
);
const header = ['build', '--target', 'wgsl', '--emit', 'header', source];
run(nxc, [...header, '-o', path.join(scratch, 'filter.mjs')]);
const { code, kernels, layoutEntries, packArguments, readTrap } = await import(path.join(scratch, 'filter.mjs'));
assert.deepEqual(JSON.parse(run(nxc, header)), { kernels, stages: [] });
const [kernel] = kernels;
assert.equal(kernel.name, 'filter');
assert.deepEqual(kernel.params[2].type.fields[1], { name: 'high', offset: 2, type: 'i16' });
assert.throws(() => packArguments(kernel, [1, 2, 3, 4, 5], [1]), /range takes 4 bytes/);

process.env.VK_ICD_FILENAMES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';
Object.assign(globalThis, globals);
const gpu = create([]);
const adapter = await gpu.requestAdapter();
assert(adapter);
const device = await adapter.requestDevice();
const layout = device.createBindGroupLayout({ entries: layoutEntries(kernel) });
const pipeline = device.createComputePipeline({
  layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
  compute: { module: device.createShaderModule({ code }), entryPoint: kernel.entryPoint },
});

/** @param {GPUBuffer} buffer */
async function read(buffer) {
  const copy = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  return copy.getMappedRange().slice(0);
}

/** @param {number[]} items */
async function launch(items) {
  const uniforms = packArguments(kernel, [0.5, -1n, Int16Array.of(-2, 9), 8, 8], [2]);
  const { UNIFORM, STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const contents = [uniforms, new Uint8Array(kernel.trap.size), Int16Array.from(items), new Float32Array(8)];
  const buffers = contents.map((bytes) => {
    const buffer = device.createBuffer({ size: bytes.byteLength, usage: UNIFORM | STORAGE | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(2);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return { trap: readTrap(kernel, await read(buffers[1])), out: [...new Float32Array(await read(buffers[3]))] };
}

assert.deepEqual(await launch([-7, -2, 0, 1, 2, 5, 9, 300]), { trap: null, out: [-1.5, -1.5, -0.5, 0, 0.5, 2, 4, 4] });
const { trap } = await launch([0, 0, 0, 0, 0, 0, 13, 0]);
assert.deepEqual([trap.line, trap.text, trap.thread, trap.block], [6, 'unlucky " */ `', 2, [1, 0, 0]]);
// Dawn ends when `gpu` is collected.
process.exit(gpu ? 0 : 1);
