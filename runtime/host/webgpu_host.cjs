// runtime/host/webgpu_host.cjs: serves webgpu.cpp with Dawn. A request is two sizes, JSON and bytes. A reply is a flag
// that is 1 for an error, a size, and bytes or the error's text. Sizes are little-endian 32-bit numbers.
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
const trapRecordBytes = 24;

/** @type {GPU[]} Dawn ends when these are collected. */
const instances = [];
/** @type {GPUDevice} */
let device;
/** @type {string | undefined} */
let lossReason;
/** @type {GPUShaderModule} */
let shader;
/** @type {Map<string, GPUComputePipeline>} */
const pipelines = new Map();
/** @type {Map<number, GPUBuffer>} */
const buffers = new Map();
/** @type {{uniforms?: GPUBuffer, trap?: GPUBuffer, staging?: GPUBuffer}} Kept from one request to the next. */
const scratch = {};

/** @param {number} size */
const wholeWords = (size) => Math.ceil(size / 4) * 4;

/**
 * Padded with zeros to whole words.
 * @param {number} size
 */
function receive(size) {
  const bytes = new Uint8Array(wholeWords(size));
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
  return Buffer.from(adapter.info.device || adapter.info.description);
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
 * Submits the commands, and then reads.
 * @param {GPUCommandEncoder} encoder
 * @param {GPUBuffer} buffer
 * @param {number} offset
 * @param {number} size
 */
async function readBack(encoder, buffer, offset, size) {
  const staging = scratchBuffer('staging', wholeWords(size), GPUBufferUsage.MAP_READ);
  encoder.copyBufferToBuffer(buffer, offset, staging, 0, wholeWords(size));
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ, 0, wholeWords(size));
  const bytes = new Uint8Array(staging.getMappedRange(0, wholeWords(size)).slice(0, size));
  staging.unmap();
  return bytes;
}

/**
 * @typedef {{id: number, offset: number, size: number}} Place
 * @typedef {{entry: string, slices: (Place & {written: boolean})[], dispatches: number[][], argumentBytes: number}} Launch
 */

/** @param {Launch} launch */
function makePipeline({ entry, slices }) {
  /** @type {GPUBufferBindingType[]} */
  const types = ['uniform', 'storage'];
  for (const { written } of slices) types.push(written ? 'storage' : 'read-only-storage');
  const entries = types.map((type, binding) => ({
    binding,
    visibility: GPUShaderStage.COMPUTE,
    buffer: { type, hasDynamicOffset: type === 'uniform' },
  }));
  const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
  const pipeline = device.createComputePipeline({ layout, compute: { module: shader, entryPoint: entry } });
  pipelines.set(entry, pipeline);
  return pipeline;
}

/**
 * Gives the trap record.
 * @param {Launch} launch
 * @param {Uint8Array<ArrayBuffer>} bytes The uniforms of each dispatch, each at a multiple of 256.
 */
function runKernel(launch, bytes) {
  const pipeline = pipelines.get(launch.entry) ?? makePipeline(launch);
  const uniforms = scratchBuffer('uniforms', bytes.length, GPUBufferUsage.UNIFORM);
  const trap = scratchBuffer('trap', trapRecordBytes, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC);
  device.queue.writeBuffer(uniforms, 0, bytes);
  const resources = [
    { buffer: uniforms, size: launch.argumentBytes },
    { buffer: trap },
    ...launch.slices.map(({ id, offset, size }) => ({ buffer: bufferOf(id), offset, size: wholeWords(size || 1) })),
  ];
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const encoder = device.createCommandEncoder();
  encoder.clearBuffer(trap);
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  launch.dispatches.forEach(([x, y, z], index) => {
    pass.setBindGroup(0, group, [(index * bytes.length) / launch.dispatches.length]);
    pass.dispatchWorkgroups(x, y, z);
  });
  pass.end();
  return readBack(encoder, trap, 0, trapRecordBytes);
}

/** @param {Place} place */
function createBuffer({ id, size }) {
  const most = Math.min(device.limits.maxBufferSize, device.limits.maxStorageBufferBindingSize);
  if (size > most) throw new Error(`${size} bytes are over the device's limit of ${most} for a buffer`);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  buffers.set(id, device.createBuffer({ size: wholeWords(size || 1), usage }));
}

/**
 * @param {{op: string} & Place & Launch} request
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function serve(request, bytes) {
  const { op, id, offset, size } = request;
  if (op === 'launch') return runKernel(request, bytes);
  if (op === 'read') return readBack(device.createCommandEncoder(), bufferOf(id), offset, size);
  if (op === 'compile') shader = device.createShaderModule({ code: Buffer.from(bytes.buffer, 0, size).toString() });
  if (op === 'create') createBuffer(request);
  if (op === 'write') device.queue.writeBuffer(bufferOf(id), offset, bytes);
  if (op === 'destroy') {
    bufferOf(id).destroy();
    buffers.delete(id);
  }
  return new Uint8Array();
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
    const request = JSON.parse(Buffer.from(receive(textSize).buffer, 0, textSize).toString());
    const bytes = receive(size);
    try {
      reply(false, await (request.op === 'open' ? open() : inErrorScopes(() => serve(request, bytes))));
    } catch (error) {
      reply(true, Buffer.from(/** @type {Error} */ (error).message.trim()));
    }
  }
}

main();
