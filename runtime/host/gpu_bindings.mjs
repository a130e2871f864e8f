// Kernels and stages for WebGPU, written by nxc. `code` is their WGSL; `kernels` and `stages` describe them.

/**
 * @typedef {string | {size: number}} Type
 * @typedef {{binding?: number, written?: boolean, elementSize?: number, lengthOffset?: number}} SliceParam
 * @typedef {{name: string, type: Type, offset?: number} & SliceParam} Param
 * @typedef {{file: string, line: number, column: number, reason: string, text: string}} Site
 * @typedef {object} Kernel
 * @property {Param[]} params
 * @property {{binding: number, size: number, gridOffset: number}} arguments
 * @property {{binding: number, size: number, sites: Site[]}} trap
 */

/**
 * @typedef {{name: string, shaderLocation: number, format: string, offset: number}} Location
 * @typedef {object} Stage
 * @property {string} entryPoint
 * @property {'vertex' | 'fragment'} stage
 * @property {number} group
 * @property {Param[]} params
 * @property {{binding: number, size: number, gridOffset?: undefined}} arguments
 * @property {{name: string, binding: number, kind: 'texture' | 'sampler'}[]} resources
 * @property {Location[]} inputs
 * @property {Location[]} outputs
 * @property {{arrayStride: number, attributes: Location[]}[]} buffers
 */

/**
 * The entries for `createBindGroupLayout`. The layout 'auto' would drop those that the kernel does not use.
 * @param {Kernel} kernel
 */
export function layoutEntries(kernel) {
  const compute = 4;
  const entry = (/** @type {number} */ binding, /** @type {string} */ type) => ({
    binding,
    visibility: compute,
    buffer: { type },
  });
  const slices = kernel.params.flatMap(({ binding, written }) =>
    binding === undefined ? [] : [entry(binding, written ? 'storage' : 'read-only-storage')],
  );
  return [entry(kernel.arguments.binding, 'uniform'), entry(kernel.trap.binding, 'storage'), ...slices];
}

/**
 * The same for a stage's own group.
 * @param {Stage} stage
 */
export function stageLayoutEntries(stage) {
  const visibility = stage.stage === 'vertex' ? 1 : 2;
  return [
    { binding: stage.arguments.binding, visibility, buffer: { type: 'uniform' } },
    ...stage.params.flatMap(({ binding }) =>
      binding === undefined ? [] : [{ binding, visibility, buffer: { type: 'read-only-storage' } }],
    ),
    ...stage.resources.map(({ binding, kind }) => ({ binding, visibility, [kind]: {} })),
  ];
}

/**
 * @param {string} type
 * @param {number | bigint | boolean} value
 */
function scalarBytes(type, value) {
  if (type === 'f32') return new Uint8Array(Float32Array.of(Number(value)).buffer);
  const size = type === 'bool' ? 1 : Number(type.slice(1)) / 8;
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer, 0, size);
}

/**
 * The bytes of the uniform buffer for one dispatch, or for a stage.
 * @param {Kernel | Stage} kernel
 * @param {(number | bigint | boolean | ArrayBufferView)[]} values One for each parameter: a slice's length in
 *   elements, a scalar's value, or the bytes of a struct or array.
 * @param {number[]} blocks Of the whole grid.
 * @param {number[]} first The first block of this dispatch, if the grid takes several.
 */
export function packArguments(kernel, values, blocks = [], first = []) {
  if (values.length !== kernel.params.length) throw new TypeError(`the kernel takes ${kernel.params.length} arguments`);
  const bytes = new Uint8Array(kernel.arguments.size);
  kernel.params.forEach(({ name, type, offset, lengthOffset }, position) => {
    const value = values[position];
    const wanted = lengthOffset === undefined ? type : 'u64';
    if (typeof wanted === 'string' && typeof value !== 'object') {
      bytes.set(scalarBytes(wanted, value), lengthOffset ?? offset);
    } else if (typeof wanted === 'object' && typeof value === 'object' && value.byteLength === wanted.size) {
      bytes.set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), offset);
    } else {
      throw new TypeError(`${name} takes ${typeof wanted === 'string' ? 'a number' : `${wanted.size} bytes`}`);
    }
  });
  if (kernel.arguments.gridOffset === undefined) return bytes;
  const grid = new Uint32Array(bytes.buffer, kernel.arguments.gridOffset, 8).fill(1, 0, 3);
  grid.set(blocks);
  grid.set(first, 4);
  return bytes;
}

/**
 * What the trap record says after a launch, or null if no thread trapped.
 * @param {Kernel} kernel
 * @param {ArrayBuffer} record
 */
export function readTrap(kernel, record) {
  const [isSet, site, thread, ...block] = new Uint32Array(record, 0, 6);
  return isSet === 0 ? null : { ...kernel.trap.sites[site], thread, block };
}
