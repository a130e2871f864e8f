// kernels.nx in hand-written WGSL: the same algorithms without checks, straight on Dawn. Like `launch`, each run waits.
//
// node by_hand.mjs [LOG2 OF THE LENGTH]
import assert from 'node:assert/strict';
import { create, globals } from 'webgpu';

const runs = 101;
const length = 2 ** Number(process.argv[2] ?? 28);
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
const module = device.createShaderModule({ code });

/**
 * Gives the median time in nanoseconds.
 * @param {string} entryPoint
 * @param {number[]} bindings
 * @param {[number, number]} blocks
 */
async function time(entryPoint, bindings, blocks, count = runs) {
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
  const entries = bindings.map((binding) => ({ binding, resource: { buffer: buffers[binding] } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const times = [];
  while (times.length < count) {
    const start = process.hrtime.bigint();
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(...blocks);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    times.push(Number(process.hrtime.bigint() - start));
  }
  return times.sort((a, b) => a - b)[count >> 1];
}

/** @type {[number, number]} */
const grid = [rowBlocks, length / 256 / rowBlocks];
console.log(adapter.info.device);
await time('number', [0], grid, 1);
console.log(`saxpy ${((12 * length) / (await time('saxpy', [0, 1], grid))).toFixed(1)} GB/s`);
console.log(`reduce ${((4 * length) / (await time('reduce', [1, 2], [reduceBlocks, 1]))).toFixed(1)} GB/s`);

const sums = device.createBuffer({ size: 4 * reduceBlocks, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
const encoder = device.createCommandEncoder();
encoder.copyBufferToBuffer(buffers[2], 0, sums, 0, sums.size);
device.queue.submit([encoder.finish()]);
await sums.mapAsync(GPUMapMode.READ);
const total = new Float32Array(sums.getMappedRange()).reduce((a, b) => a + b);
assert(Math.abs(total / (3 * runs * length) - 1) < 1e-5, 'the sum is wrong');
// Dawn ends when `gpu` is collected.
process.exit(gpu ? 0 : 1);
