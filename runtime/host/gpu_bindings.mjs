// Kernels for WebGPU, written by nxc. `code` is their WGSL, and `kernels` describes them.

/**
 * @typedef {string | {size: number}} Type
 * @typedef {{name: string, type: Type, offset?: number, binding?: number, written?: boolean, lengthOffset?: number}} Param
 * @typedef {{file: string, line: number, column: number, reason: string, text: string}} Site
 * @typedef {object} Kernel
 * @property {Param[]} params
 * @property {{binding: number, size: number, gridOffset: number}} arguments
 * @property {{binding: number, size: number, sites: Site[]}} trap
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
 * @param {string} type
 * @param {number | bigint | boolean} value
 */
function scalarBytes(type, value) {
  if (type === 'f32') return new Uint8Array(Float32Array.of(Number(value)).buffer);
  const size = type === 'bool' ? 1 : Number(type.slice(1)) / 8;
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer, 0, size);
}

/**
 * The bytes of the uniform buffer for one dispatch.
 * @param {Kernel} kernel
 * @param {(number | bigint | boolean | ArrayBufferView)[]} values One for each parameter: a slice's length in
 *   elements, a scalar's value, or the bytes of a struct or array.
 * @param {number[]} blocks Of the whole grid.
 * @param {number[]} first The first block of this dispatch, if the grid takes several.
 */
export function packArguments(kernel, values, blocks, first = []) {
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
