// runtime/host/webgpu_host.cjs: serves webgpu.cpp with Dawn. A request is two sizes, a JSON list of commands, and bytes.
// A reply is a flag that is 1 for an error, a size, and the bytes that were read or the error's text. Sizes are
// little-endian 32-bit numbers. A command's `at` is where its bytes start, in the request or in the reply.
/// <reference types="webgpu" />
'use strict';
const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const socket = Number(process.argv[1]);
const compiler = process.argv[2];
const swiftShaderDriver = '/usr/lib/chromium/vk_swiftshader_icd.json';
const raisedLimits = /^max(Compute|StorageBuffer|Buffer)/;

/** @type {GPU[]} Dawn ends when these are collected. */
const instances = [];
/** @type {GPUDevice} */
let device;
/** @type {string | undefined} */
let lossReason;
/** @type {GPUShaderModule} */
let shader;
/** @type {Map<string, Kernel>} */
const kernels = new Map();
/** @type {Map<number, GPUBuffer>} */
const buffers = new Map();
/** @type {{uniforms?: GPUBuffer, staging?: GPUBuffer}} Kept from one request to the next. */
const scratch = {};

/** @param {number} size */
function receive(size) {
  const bytes = new Uint8Array(size);
  for (let done = 0; done < size;) {
    const count = fs.readSync(socket, bytes, done, Math.min(size - done, 1 << 30), null);
    if (count === 0) process.exit(0);
    done += count;
  }
  return bytes;
}

/**
 * @param {boolean} isError
 * @param {Uint8Array} bytes
 */
function reply(isError, bytes) {
  const head = new Uint8Array(Uint32Array.of(Number(isError), bytes.length).buffer);
  for (const part of bytes.length < 4096 ? [Buffer.concat([head, bytes])] : [head, bytes]) {
    for (let done = 0; done < part.length;)
      done += fs.writeSync(socket, part, done, Math.min(part.length - done, 1 << 30));
  }
}

// Above the compiler, or where npm installs globally; never in the folder of the program that runs.
async function loadDawn() {
  const places = [compiler, path.join(process.execPath, '../../lib/x'), '/usr/local/lib/x'];
  for (const place of places) {
    let found;
    try {
      found = createRequire(place).resolve('webgpu');
    } catch {
      continue;
    }
    return import(pathToFileURL(found).href);
  }
  throw new Error('the npm package `webgpu` is not installed');
}

/** @param {{create: (flags: string[]) => GPU}} dawn */
function requestAdapter(dawn) {
  instances.push(dawn.create([]));
  return instances[instances.length - 1].requestAdapter({ powerPreference: 'high-performance' });
}

// Gives the size of the largest binding, a space, and the name.
async function open() {
  const dawn = await loadDawn();
  Object.assign(globalThis, dawn.globals);
  let adapter = await requestAdapter(dawn);
  if (!adapter && !process.env.VK_ICD_FILENAMES && !process.env.VK_DRIVER_FILES && fs.existsSync(swiftShaderDriver)) {
    process.env.VK_ICD_FILENAMES = swiftShaderDriver;
    adapter = await requestAdapter(dawn);
  }
  if (!adapter) throw new Error('there is no adapter');
  /** @type {Record<string, number>} */
  const requiredLimits = {};
  for (const name in adapter.limits) {
    if (raisedLimits.test(name)) requiredLimits[name] = Reflect.get(adapter.limits, name);
  }
  device = await adapter.requestDevice({
    requiredLimits,
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
  });
  device.lost.then((loss) => (lossReason = loss.message));
  return Buffer.from(`${device.limits.maxStorageBufferBindingSize} ${adapter.info.device || adapter.info.description}`);
}

/**
 * @param {keyof typeof scratch} name
 * @param {number} size
 * @param {number} usage
 */
function scratchBuffer(name, size, usage) {
  const old = scratch[name];
  if (old && old.size >= size) return old;
  old?.destroy();
  return (scratch[name] = device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST }));
}

/** @param {number} id */
const bufferOf = (id) => /** @type {GPUBuffer} */ (buffers.get(id));

/**
 * @typedef {{id: number, offset: number, size: number}} Place
 * @typedef {{entry: string, argumentBytes: number, bindings: (Place & {written: boolean})[], grids: number[][]}} Run
 * @typedef {{op: string, at: number, from: Place} & Place & Run} Command
 * @typedef {{pipeline: GPUComputePipeline, layout: GPUBindGroupLayout, group?: GPUBindGroup, groupKey?: string}} Kernel
 */

/**
 * @param {Run} run
 * @returns {Kernel}
 */
function makeKernel({ entry, bindings }) {
  /** @type {GPUBufferBindingType[]} */
  const types = ['uniform'];
  for (const { written } of bindings) types.push(written ? 'storage' : 'read-only-storage');
  const entries = types.map((type, binding) => ({
    binding,
    visibility: GPUShaderStage.COMPUTE,
    buffer: { type, hasDynamicOffset: type === 'uniform' },
  }));
  const layout = device.createBindGroupLayout({ entries });
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module: shader, entryPoint: entry },
  });
  const kernel = { pipeline, layout };
  kernels.set(entry, kernel);
  return kernel;
}

/**
 * A kernel is mostly launched on the same buffers as the last time. The uniforms' buffer changes only by growing.
 * @param {Kernel} kernel
 * @param {Run} run
 * @param {GPUBuffer} uniforms
 */
function bindGroupFor(kernel, { bindings, argumentBytes }, uniforms) {
  const key = JSON.stringify([uniforms.size, bindings]);
  if (kernel.groupKey !== key) {
    const resources = [
      { buffer: uniforms, size: argumentBytes },
      ...bindings.map(({ id, offset, size }) => ({ buffer: bufferOf(id), offset, size })),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    kernel.group = device.createBindGroup({ layout: kernel.layout, entries });
    kernel.groupKey = key;
  }
  return kernel.group;
}

/**
 * @param {GPUCommandEncoder} encoder
 * @param {Command} run
 * @param {Uint8Array<ArrayBuffer>} bytes The uniforms of each dispatch, each at a multiple of 256.
 */
function runKernel(encoder, run, bytes) {
  const kernel = kernels.get(run.entry) ?? makeKernel(run);
  const uniforms = scratchBuffer('uniforms', bytes.length, GPUBufferUsage.UNIFORM);
  device.queue.writeBuffer(uniforms, 0, bytes);
  const group = bindGroupFor(kernel, run, uniforms);
  const pass = encoder.beginComputePass();
  pass.setPipeline(kernel.pipeline);
  run.grids.forEach(([x, y, z], index) => {
    pass.setBindGroup(0, group, [(index * bytes.length) / run.grids.length]);
    pass.dispatchWorkgroups(x, y, z);
  });
  pass.end();
}

/** @param {Place} place */
function createBuffer({ id, size }) {
  const most = device.limits.maxBufferSize;
  if (size > most) throw new Error(`a buffer of the device has ${most} at most`);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  buffers.set(id, device.createBuffer({ size, usage }));
}

// Commands that have not been submitted yet.
class Batch {
  /** @type {GPUCommandEncoder | undefined} */
  #encoder;

  get encoder() {
    return (this.#encoder ??= device.createCommandEncoder());
  }

  submit() {
    if (this.#encoder) device.queue.submit([this.#encoder.finish()]);
    this.#encoder = undefined;
  }
}

/**
 * @param {Command[]} commands
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function serve(commands, bytes) {
  const readBytes = commands.reduce((sum, { op, size }) => sum + (op === 'read' ? size : 0), 0);
  const staging = scratchBuffer('staging', readBytes, GPUBufferUsage.MAP_READ);
  const batch = new Batch();
  for (const command of commands) {
    const { op, id, offset, size, at, from } = command;
    if (op === 'compile') shader = device.createShaderModule({ code: Buffer.from(bytes.buffer).toString() });
    if (op === 'create') createBuffer(command);
    if (op === 'clear') batch.encoder.clearBuffer(bufferOf(id), offset, size);
    if (op === 'copy') batch.encoder.copyBufferToBuffer(bufferOf(from.id), from.offset, bufferOf(id), offset, size);
    if (op === 'read') batch.encoder.copyBufferToBuffer(bufferOf(id), offset, staging, at, size);
    if (op === 'run') runKernel(batch.encoder, command, bytes.subarray(at, at + size));
    if (op === 'write') {
      batch.submit(); // or the write would overtake it
      device.queue.writeBuffer(bufferOf(id), offset, bytes.subarray(at, at + size));
    }
    if (op === 'destroy') {
      bufferOf(id).destroy();
      buffers.delete(id);
    }
  }
  batch.submit();
  if (readBytes === 0) {
    if (commands.some(({ op }) => op === 'run' || op === 'write')) await device.queue.onSubmittedWorkDone();
    return new Uint8Array();
  }
  await staging.mapAsync(GPUMapMode.READ, 0, readBytes);
  const answer = new Uint8Array(staging.getMappedRange(0, readBytes).slice(0));
  staging.unmap();
  return answer;
}

/**
 * WebGPU reports most errors only to a scope, and carries on with nothing done.
 * @param {() => Promise<Uint8Array>} work It makes all its calls before it first waits.
 */
async function inErrorScopes(work) {
  /** @type {GPUErrorFilter[]} */
  const filters = ['validation', 'out-of-memory', 'internal'];
  for (const filter of filters) device.pushErrorScope(filter);
  const settled = Promise.allSettled([work()]);
  const error = (await Promise.all(filters.map(() => device.popErrorScope()))).find(Boolean);
  const [outcome] = await settled;
  if (lossReason !== undefined) throw new Error(`the device was lost: ${lossReason}`);
  if (error) throw new Error(error.message.split('\n')[0]);
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

async function main() {
  for (;;) {
    const [textSize, size] = new Uint32Array(receive(8).buffer);
    const commands = JSON.parse(Buffer.from(receive(textSize).buffer).toString());
    const bytes = receive(size);
    try {
      reply(false, await (commands[0].op === 'open' ? open() : inErrorScopes(() => serve(commands, bytes))));
    } catch (error) {
      reply(true, Buffer.from(/** @type {Error} */ (error).message.trim()));
    }
  }
}

main();
