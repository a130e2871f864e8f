// Draws indexed triangles off screen with WebGPU, through Dawn. All that it knows of the stages is their description.
// Usage: node draw.mjs FOLDER SIZE [INSTANCES]
//
// FOLDER holds stages.mjs from `nxc build --emit header`, vertices.bin, indices.bin, and NAME.bin for each uniform,
// slice and texture; a texture's width is in NAME_width.bin. For each colour target this adds NAME.png, and its pixels
// as NAME.rgba. A uniform is a struct or an array.
/// <reference types="webgpu" />
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { create, globals } from 'webgpu';
import { encodePng } from './png.mjs';

/** @typedef {import('../../runtime/host/gpu_bindings.mjs').Stage} Stage */

const [folder, size, instances] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4] ?? 1)];
// WebGPU copies rows of a multiple of 256 bytes.
if (!(size > 0 && size % 64 === 0)) {
  console.error('usage: node draw.mjs FOLDER SIZE [INSTANCES], where SIZE is a multiple of 64');
  process.exit(2);
}
const { code, stages, stageLayoutEntries, packArguments } = await import(
  pathToFileURL(resolve(folder, 'stages.mjs')).href
);
const format = 'rgba8unorm';
const read = (/** @type {string} */ name) => readFileSync(resolve(folder, `${name}.bin`));

/** @type {GPU[]} Dawn ends when these are collected. */
const drivers = [];

async function openDevice() {
  const swiftShader = '/usr/lib/chromium/vk_swiftshader_icd.json';
  const request = () => drivers[drivers.push(create([])) - 1].requestAdapter();
  Object.assign(globalThis, globals);
  let adapter = await request();
  if (!adapter && existsSync(swiftShader)) {
    process.env.VK_ICD_FILENAMES = swiftShader;
    adapter = await request();
  }
  if (!adapter) throw new Error('WebGPU has no adapter');
  return adapter.requestDevice();
}

const device = await openDevice();

/**
 * @param {Uint8Array} bytes
 * @param {number} usage
 */
function upload(bytes, usage) {
  const buffer = device.createBuffer({ size: Math.max(4, (bytes.length + 3) & ~3), usage, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytes);
  buffer.unmap();
  return buffer;
}

/** @param {string} name */
function uploadTexture(name) {
  const bytes = read(name);
  const width = read(`${name}_width`).readUInt32LE();
  const extent = [width, bytes.length / (4 * width)];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: extent, format, usage });
  device.queue.writeTexture({ texture }, new Uint8Array(bytes), { bytesPerRow: 4 * width }, extent);
  return texture.createView();
}

/**
 * @param {Stage} stage
 * @param {GPUBindGroupLayout} layout
 */
function bind(stage, layout) {
  /** @type {GPUBindGroupEntry[]} */
  const entries = [];
  const values = stage.params.map(({ name, binding, elementSize }) => {
    const bytes = read(name);
    if (binding === undefined) return bytes;
    entries.push({ binding, resource: { buffer: upload(bytes, GPUBufferUsage.STORAGE) } });
    return bytes.length / Number(elementSize);
  });
  const uniforms = upload(packArguments(stage, values), GPUBufferUsage.UNIFORM);
  entries.push({ binding: stage.arguments.binding, resource: { buffer: uniforms } });
  const smooth = device.createSampler({
    magFilter: 'linear',
    minFilter: 'linear',
    addressModeU: 'repeat',
    addressModeV: 'repeat',
  });
  for (const { name, binding, kind } of stage.resources) {
    entries.push({ binding, resource: kind === 'sampler' ? smooth : uploadTexture(name) });
  }
  return device.createBindGroup({ layout, entries });
}

/**
 * @param {GPUCommandEncoder} encoder
 * @param {Stage} vertex
 * @param {Stage} fragment
 */
function draw(encoder, vertex, fragment) {
  const module = device.createShaderModule({ code });
  const layouts = [vertex, fragment].map((stage) =>
    device.createBindGroupLayout({ entries: stageLayoutEntries(stage) }),
  );
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: layouts }),
    vertex: { module, entryPoint: vertex.entryPoint, buffers: /** @type {GPUVertexBufferLayout[]} */ (vertex.buffers) },
    fragment: { module, entryPoint: fragment.entryPoint, targets: fragment.outputs.map(() => ({ format })) },
    depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' },
  });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const targets = fragment.outputs.map(() => device.createTexture({ size: [size, size], format, usage }));
  const depth = device.createTexture({ size: [size, size], format: 'depth32float', usage });
  const pass = encoder.beginRenderPass({
    colorAttachments: targets.map((target) => ({ view: target.createView(), loadOp: 'clear', storeOp: 'store' })),
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
    },
  });
  const indices = read('indices');
  pass.setPipeline(pipeline);
  for (const stage of [vertex, fragment]) pass.setBindGroup(stage.group, bind(stage, layouts[stage.group]));
  if (vertex.buffers.length > 0) pass.setVertexBuffer(0, upload(read('vertices'), GPUBufferUsage.VERTEX));
  pass.setIndexBuffer(upload(indices, GPUBufferUsage.INDEX), 'uint32');
  pass.drawIndexed(indices.length / 4, instances);
  pass.end();
  return targets;
}

const [vertex, fragment] = ['vertex', 'fragment'].map((kind) =>
  stages.find((/** @type {Stage} */ stage) => stage.stage === kind),
);
device.pushErrorScope('validation');
const encoder = device.createCommandEncoder();
const copies = draw(encoder, vertex, fragment).map((texture) => {
  const buffer = device.createBuffer({
    size: 4 * size * size,
    usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
  });
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * size }, [size, size]);
  return buffer;
});
device.queue.submit([encoder.finish()]);
const error = await device.popErrorScope();
if (error) throw new Error(error.message);

for (const [location, copy] of copies.entries()) {
  await copy.mapAsync(GPUMapMode.READ);
  const pixels = new Uint8Array(copy.getMappedRange());
  const stem = resolve(folder, fragment.outputs[location].name);
  writeFileSync(`${stem}.rgba`, pixels);
  writeFileSync(`${stem}.png`, encodePng(pixels, size));
}
process.exit(0);
