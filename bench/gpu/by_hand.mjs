// kernels.nx in hand-written WGSL without checks, and beside it what nxc makes of that file, both straight on Dawn.
// Like `launch`, each run waits.
//
// node by_hand.mjs NXC [LOG2 OF THE LENGTH]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { create, globals } from 'webgpu';

const output = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'nxc-gpu-')), 'kernels.mjs');
const source = fileURLToPath(new URL('kernels.nx', import.meta.url));
execFileSync(process.argv[2], ['build', '--target', 'wgsl', '--emit', 'header', source, '-o', output]);
const header = await import(output);
fs.rmSync(path.dirname(output), { recursive: true });

const runs = 101;
const length = 2 ** Number(process.argv[3] ?? 28);
const rowBlocks = Math.min(length / 256, 32768);
const reduceBlocks = 2048;

const code = `
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<storage, read_write> partials: array<f32>;
var<workgroup> cells: array<f32, 256>;

@compute @workgroup_size(256)
fn number(@builtin(global_invocation_id) id: vec3u) { x[id.y * ${rowBlocks * 256}u + id.x] = f32(id.x & 3u); }

@compute @workgroup_size(256)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
  let i = id.y * ${rowBlocks * 256}u + id.x;
  if (i < arrayLength(&y)) { y[i] = 2.0 * x[i] + y[i]; }
}

@compute @workgroup_size(256)
fn reduce(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) t: u32) {
  const stride = ${reduceBlocks * 256}u;
  let n = arrayLength(&y);
  var own = 0.0;
  var i = block.x * 256u + t;
  for (; i + 3u * stride < n; i += 4u * stride) {
    own += (y[i] + y[i + stride]) + (y[i + 2u * stride] + y[i + 3u * stride]);
  }
  for (; i < n; i += stride) { own += y[i]; }
  for (var half = 128u; half > 0u; half /= 2u) {
    if (t >= half && t < 2u * half) { cells[t] = own; }
    workgroupBarrier();
    if (t < half) { own += cells[t + half]; }
  }
  if (t == 0u) { partials[block.x] = own; }
}`;

Object.assign(globalThis, globals);
const gpu = create([]);
const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
assert(adapter, 'there is no adapter');
const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
const buffers = [length, length, reduceBlocks].map((count) => device.createBuffer({ size: 4 * count, usage }));

/**
 * @param {string} wgsl
 * @param {string} entryPoint
 * @param {GPUBindGroupEntry[]} entries
 * @param {GPUPipelineLayout | 'auto'} layout
 */
function prepare(wgsl, entryPoint, entries, layout = 'auto') {
  const module = device.createShaderModule({ code: wgsl });
  const pipeline = device.createComputePipeline({ layout, compute: { module, entryPoint } });
  return { pipeline, group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
}

/** @type {(name: string, slices: number[]) => ReturnType<typeof prepare>} */
function handWritten(name, slices) {
  const entries = slices.map((binding) => ({ binding, resource: { buffer: buffers[binding] } }));
  return prepare(code, name, entries);
}

/** @type {(name: string, slices: number[], scalars: number[], blocks: number[]) => ReturnType<typeof prepare>} */
function generated(name, slices, scalars, blocks) {
  const kernel = header.kernels.find((/** @type {{name: string}} */ other) => other.name === name);
  const bytes = header.packArguments(kernel, [...scalars, ...slices.map((i) => buffers[i].size / 4)], blocks);
  const uniforms = device.createBuffer({ size: bytes.length, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(uniforms, 0, bytes);
  const bound = [uniforms, device.createBuffer({ size: kernel.trap.size, usage }), ...slices.map((i) => buffers[i])];
  const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindGroupLayouts = [device.createBindGroupLayout({ entries: header.layoutEntries(kernel) })];
  return prepare(header.code, kernel.entryPoint, entries, device.createPipelineLayout({ bindGroupLayouts }));
}

/**
 * Gives the median time in nanoseconds.
 * @param {ReturnType<typeof prepare>} kernel
 * @param {number[]} blocks
 */
async function time({ pipeline, group }, [x, y], count = runs) {
  const times = [];
  while (times.length < count) {
    const start = process.hrtime.bigint();
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(x, y);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    times.push(Number(process.hrtime.bigint() - start));
  }
  return times.sort((a, b) => a - b)[count >> 1];
}

/** @param {number} saxpyRuns */
async function checkSum(saxpyRuns) {
  const size = buffers[2].size;
  const sums = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffers[2], 0, sums, 0, size);
  device.queue.submit([encoder.finish()]);
  await sums.mapAsync(GPUMapMode.READ);
  const total = new Float32Array(sums.getMappedRange()).reduce((a, b) => a + b);
  assert(Math.abs(total / (3 * saxpyRuns * length) - 1) < 1e-5, 'the sum is wrong');
}

const grid = [rowBlocks, length / 256 / rowBlocks];
const row = [reduceBlocks, 1];
const versions = [
  { name: 'by hand', saxpy: handWritten('saxpy', [0, 1]), reduce: handWritten('reduce', [1, 2]) },
  { name: 'from Nx', saxpy: generated('saxpy', [0, 1], [2], grid), reduce: generated('add_up', [1, 2], [], row) },
];
console.log(adapter.info.device);
await time(handWritten('number', [0]), grid, 1);
for (const [index, { name, saxpy, reduce }] of versions.entries()) {
  console.log(`${name}: saxpy ${((12 * length) / (await time(saxpy, grid))).toFixed(1)} GB/s`);
  console.log(`${name}: reduce ${((4 * length) / (await time(reduce, row))).toFixed(1)} GB/s`);
  await checkSum((index + 1) * runs);
}
// Dawn ends when `gpu` is collected.
process.exit(gpu ? 0 : 1);
