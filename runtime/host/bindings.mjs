// The part of an ES module from `nxc build --emit header` that is the same for every program: it loads the module and
// carries values across by a table of their types.

/**
 * @typedef {'Int8'|'Uint8'|'Int16'|'Uint16'|'Int32'|'Uint32'|'BigInt64'|'BigUint64'|'Float32'|'Float64'} Scalar
 * @typedef {[name: string, type: number, offset: number]} Field
 * @typedef {object} Type Other types are named by their places in the table.
 * @property {'void'|'bool'|'number'|'pointer'|'slice'|'array'|'struct'|'enum'} kind
 * @property {number} size
 * @property {number} align
 * @property {Scalar} [scalar] How a bool, number, pointer or tag lies in memory.
 * @property {Scalar} [direct] How an array, struct or enum crosses, if it is one scalar; any other goes by address.
 * @property {number} [element]
 * @property {number} [count]
 * @property {boolean} [writable] Of what a pointer or slice points at.
 * @property {boolean} [text] A slice that is given back as a string.
 * @property {Field[]} [fields]
 * @property {[name: string, tag: number | bigint, fields: Field[]][]} [variants]
 * @typedef {[name: string, symbol: string, parameters: number[], result: number]} Signature
 * @typedef {{url: URL, types: Type[], exports: Signature[], imports: Signature[], stackLimit: number}} Description
 * @typedef {URL | string | Response | BufferSource | WebAssembly.Module} Source
 * @typedef {object} Options
 * @property {Source | Promise<Source>} [source]
 * @property {Record<string, Function>} [imports]
 * @property {(text: string, fd: number) => void} [write]
 */

export class Trap extends Error {
  /**
   * @param {string} reason
   * @param {string} [file]
   * @param {number} [line]
   * @param {number} [column]
   */
  constructor(reason, file = '', line = 0, column = 0) {
    super(`${line > 0 ? `${file}:${line}:${column}: ` : ''}trap: ${reason}`);
    Object.assign(this, { name: 'Trap', reason, file, line, column });
  }
}

export class Exit extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`exit with status ${status}`);
    Object.assign(this, { name: 'Exit', status });
  }
}

const environment = /** @type {any} */ (globalThis);
const isNode = Boolean(environment.process && environment.process.versions && environment.process.versions.node);
// The name is a variable, so that a bundler for the browser leaves it alone.
const importFromNode = (/** @type {string} */ name) => import(/* @vite-ignore */ /* webpackIgnore: true */ `${name}`);
const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** A run of elements that already lies in the module's memory. */
class Placed {
  /**
   * @param {number} address
   * @param {number} length
   */
  constructor(address, length) {
    this.address = address;
    this.length = length;
  }
}

/**
 * @param {Type} type A bool, number or pointer.
 * @param {unknown} value
 */
function toScalar(type, value) {
  if (type.kind === 'bool') return value ? 1 : 0;
  if (typeof value !== 'number' && typeof value !== 'bigint')
    throw new TypeError(`expected a number, not ${typeof value}`);
  return String(type.scalar).startsWith('Big') ? BigInt(value) : Number(value);
}

/** Reads and writes values in the memory of one instance. Any call into it may replace the memory's buffer. */
class Bridge {
  /**
   * @param {Type[]} types
   * @param {Record<string, any>} exports
   */
  constructor(types, exports) {
    this.types = types;
    this.exports = exports;
    this.cachedView = new DataView(exports.memory.buffer);
    /** @type {[address: number, size: number, align: number][]} */
    this.blocks = [];
    /** @type {(() => void)[]} */
    this.copiesBack = [];
  }

  /** @returns {any} */
  get view() {
    const { buffer } = this.exports.memory;
    if (this.cachedView.buffer !== buffer) this.cachedView = new DataView(buffer);
    return this.cachedView;
  }

  /** @param {Type} type */
  elementOf(type) {
    return this.types[Number(type.element)];
  }

  /**
   * The typed array for the elements of a pointer, slice or array, if they are numbers.
   * @param {Type} type
   */
  arrayClassOf(type) {
    const element = this.elementOf(type);
    return element && element.kind === 'number' ? environment[`${element.scalar}Array`] : undefined;
  }

  /**
   * Memory until the current call ends.
   * @param {Type} type
   */
  allocate(type, count = 1) {
    const size = type.size * count;
    if (size === 0) return 0;
    if (size >= 2 ** 32) throw new RangeError('too large for the memory of a WebAssembly module');
    const address = this.exports.nx_allocate(size, type.align) >>> 0;
    this.blocks.push([address, size, type.align]);
    return address;
  }

  /**
   * @param {Type} type A pointer or slice.
   * @param {any} value
   */
  pin(type, value) {
    const Class = this.arrayClassOf(type);
    const isPlaced = type.kind !== 'array' && Class && value instanceof Class && value.buffer === this.view.buffer;
    return isPlaced ? new Placed(value.byteOffset, value.length) : value;
  }

  /**
   * @param {Type} type A pointer or slice.
   * @param {any} value
   * @returns {Placed}
   */
  place(type, value) {
    if (value instanceof Placed) return value;
    const element = this.elementOf(type);
    const isText = typeof value === 'string' && element.scalar === 'Uint8' && !type.writable;
    let items = isText ? encoder.encode(value) : value;
    // Allocating would empty a view of the module's own memory, if that grew.
    if (ArrayBuffer.isView(items) && items.buffer === this.view.buffer) items = Array.from(/** @type {any} */ (items));
    this.checkItems(type, items);
    const address = this.allocate(element, items.length + (isText ? 1 : 0));
    this.writeItems(type, address, items);
    if (type.writable) {
      this.copiesBack.push(() => {
        const written = this.viewItems(type, address, items.length);
        if (ArrayBuffer.isView(value) && value.byteLength > 0) /** @type {any} */ (value).set(written);
        for (let i = 0; Array.isArray(value) && i < written.length; i++) value[i] = written[i];
      });
    }
    return new Placed(address, items.length);
  }

  /**
   * @param {Type} type
   * @param {any} items
   */
  checkItems(type, items) {
    const Class = this.arrayClassOf(type);
    const isClamped = Class === Uint8Array && items instanceof Uint8ClampedArray;
    if (!Array.isArray(items) && !isClamped && !(Class && items instanceof Class)) {
      throw new TypeError(`expected ${Class ? `a ${Class.name} or ` : ''}an array`);
    }
    if (type.kind === 'array' && items.length !== type.count) {
      throw new TypeError(`expected ${type.count} elements, not ${items.length}`);
    }
  }

  /**
   * @param {Type} type
   * @param {number} address
   * @param {any} items
   */
  writeItems(type, address, items) {
    const element = this.elementOf(type);
    if (ArrayBuffer.isView(items)) {
      new Uint8Array(this.view.buffer).set(new Uint8Array(items.buffer, items.byteOffset, items.byteLength), address);
    } else {
      for (let i = 0; i < items.length; i++) this.write(element, address + i * element.size, items[i]);
    }
  }

  /**
   * Numbers are not copied, unless they are not aligned.
   * @param {Type} type
   * @param {number} address
   * @param {number} length
   * @returns {any}
   */
  viewItems(type, address, length) {
    const element = this.elementOf(type);
    const Class = this.arrayClassOf(type);
    if (!Class) return Array.from({ length }, (_, i) => this.read(element, address + i * element.size));
    const { buffer } = this.view;
    if (address % element.size === 0) return new Class(buffer, address, length);
    return new Class(buffer.slice(address, address + length * element.size));
  }

  /**
   * @param {Type} type
   * @param {number} address
   */
  viewSlice(type, address) {
    const items = this.viewItems(type, this.view.getUint32(address, true), this.view.getUint32(address + 8, true));
    return type.text ? decoder.decode(items) : items;
  }

  /**
   * @param {Type} type
   * @param {number} address
   * @param {any} value
   */
  write(type, address, value) {
    if (type.kind === 'slice') {
      const placed = this.place(type, value);
      this.view.setUint32(address, placed.address, true);
      this.view.setUint32(address + 8, placed.length, true);
    } else if (type.kind === 'array') {
      this.checkItems(type, value);
      this.writeItems(type, address, value);
    } else if (type.fields) {
      for (const [name, field, offset] of type.fields) this.write(this.types[field], address + offset, value[name]);
    } else if (type.variants) {
      const variant = type.variants.find(([name]) => name === value.tag);
      if (!variant) throw new TypeError(`expected the tag ${type.variants.map(([name]) => name).join(' or ')}`);
      this.view[`set${type.scalar}`](address, variant[1], true);
      variant[2].forEach(([, field, offset], i) => this.write(this.types[field], address + offset, value.values[i]));
    } else if (type.kind !== 'void') {
      const scalar = this.lower(type, value);
      this.view[`set${type.scalar}`](address, scalar, true);
    }
  }

  /**
   * @param {Type} type
   * @param {number} address
   * @returns {unknown}
   */
  read(type, address) {
    /** @param {Field} field */
    const readField = ([, field, offset]) => this.read(this.types[field], address + offset);
    if (type.kind === 'void') return undefined;
    if (type.kind === 'slice') return this.viewSlice(type, address).slice();
    if (type.kind === 'array') return this.viewItems(type, address, Number(type.count)).slice();
    if (type.fields) return Object.fromEntries(type.fields.map((field) => [field[0], readField(field)]));
    const scalar = this.view[`get${type.scalar}`](address, true);
    if (!type.variants) return type.kind === 'bool' ? scalar !== 0 : scalar;
    const variant = type.variants.find(([, tag]) => tag === scalar);
    if (!variant) throw new Trap('invalid enum value');
    return { tag: variant[0], values: variant[2].map(readField) };
  }

  /**
   * As the module's C ABI has it.
   * @param {Type} type
   * @param {any} value
   * @returns {number | bigint}
   */
  lower(type, value) {
    if (type.kind === 'pointer' && value === null) return 0;
    if (type.kind === 'pointer' && typeof value !== 'number' && this.elementOf(type))
      return this.place(type, value).address;
    if (isScalar(type)) return toScalar(type, value);
    const address = this.allocate(type);
    this.write(type, address, value);
    return type.direct ? this.view[`get${type.direct}`](address, true) : address;
  }

  /**
   * The reverse of `lower`.
   * @param {Type} type
   * @param {any} raw
   */
  lift(type, raw) {
    if (type.kind === 'bool') return raw !== 0;
    if (type.scalar === 'Uint32' && isScalar(type)) return raw >>> 0;
    if (isScalar(type)) return type.scalar === 'BigUint64' ? BigInt.asUintN(64, raw) : raw;
    if (!type.direct) return this.read(type, raw >>> 0);
    const address = this.allocate(type);
    this.view[`set${type.direct}`](address, raw, true);
    return this.read(type, address);
  }

  /**
   * The error to throw in place of the engine's.
   * @param {unknown} error
   * @param {number} stackLimit
   */
  explain(error, stackLimit) {
    const isDeep = error instanceof Error && /call stack size|too much recursion/.test(error.message);
    if (isDeep || this.exports.__stack_pointer.value < stackLimit) return new Trap('stack overflow');
    const record = this.exports.nx_last_trap() >>> 0;
    const [line, column] = [0, 4].map((offset) => this.view.getUint32(record + offset, true));
    if (line === 0) return error;
    this.view.setUint32(record, 0, true);
    const [file, reason, text] = [8, 24, 40].map((offset) => this.viewSlice(this.types[0], record + offset));
    return new Trap(text ? `${reason}: ${text}` : reason, file, line, column);
  }
}

/** @param {Type} type */
const isScalar = (type) => type.kind === 'bool' || type.kind === 'number' || type.kind === 'pointer';
/** @param {Type} type */
const isReturnedInMemory = (type) => type.size > 0 && !isScalar(type) && !type.direct;

/**
 * After a trap the stack pointer is put back, so the instance can be called again.
 * @param {Bridge} bridge
 * @param {Signature} signature
 * @param {number} stackLimit
 */
function wrapExport(bridge, [name, symbol, parameters, resultNumber], stackLimit) {
  const types = parameters.map((number) => bridge.types[number]);
  const result = bridge.types[resultNumber];
  const stackPointer = bridge.exports.__stack_pointer;
  return (/** @type {unknown[]} */ ...values) => {
    if (values.length < types.length)
      throw new TypeError(`${name} takes ${types.length} arguments, not ${values.length}`);
    const { blocks, copiesBack } = bridge;
    Object.assign(bridge, { blocks: [], copiesBack: [] });
    const stack = stackPointer.value;
    try {
      const pinned = types.map((type, i) => bridge.pin(type, values[i]));
      const raw = types.flatMap((type, i) => (type.size === 0 ? [] : [bridge.lower(type, pinned[i])]));
      const address = isReturnedInMemory(result) ? bridge.allocate(result) : 0;
      const returned = address ? bridge.exports[symbol](address, ...raw) : bridge.exports[symbol](...raw);
      for (const copyBack of bridge.copiesBack) copyBack();
      return bridge.lift(result, address || returned);
    } catch (error) {
      const explained = bridge.explain(error, stackLimit);
      stackPointer.value = stack;
      throw explained;
    } finally {
      for (const block of bridge.blocks) bridge.exports.nx_free(...block);
      Object.assign(bridge, { blocks, copiesBack });
    }
  };
}

/**
 * A slice of numbers arrives as a view of the module's memory. What is returned lives until the export returns.
 * @param {() => Bridge} bridgeOf
 * @param {Signature} signature
 * @param {Function | undefined} callee
 */
function wrapImport(bridgeOf, [name, , parameters, resultNumber], callee) {
  if (typeof callee !== 'function') throw new TypeError(`the module needs a function as imports.${name}`);
  return (/** @type {any[]} */ ...raw) => {
    const bridge = bridgeOf();
    const result = bridge.types[resultNumber];
    const address = isReturnedInMemory(result) ? raw.shift() >>> 0 : 0;
    const types = parameters.map((number) => bridge.types[number]);
    // Views are made last, since lifting the others may allocate.
    const lifted = types.map((type) =>
      type.kind === 'slice' ? raw.shift() >>> 0 : bridge.lift(type, type.size && raw.shift()),
    );
    const value = callee(
      ...types.map((type, i) => (type.kind === 'slice' ? bridge.viewSlice(type, lifted[i]) : lifted[i])),
    );
    if (address) return bridge.write(result, address, value);
    return result.size === 0 ? undefined : bridge.lower(result, value);
  };
}

/** Node has streams; a browser's console takes whole lines. */
function defaultWriter() {
  const pending = ['', '', ''];
  return (/** @type {string} */ text, /** @type {number} */ fd) => {
    if (isNode) return void environment.process[fd === 1 ? 'stdout' : 'stderr'].write(text);
    const lines = (pending[fd] + text).split('\n');
    pending[fd] = lines.pop() || '';
    for (const line of lines) console[fd === 1 ? 'log' : 'error'](line);
  };
}

/**
 * What std/ asks of the host.
 * @param {() => Bridge} bridgeOf
 * @param {(text: string, fd: number) => void} write
 * @param {any} crypto
 */
function systemImports(bridgeOf, write, crypto) {
  const decoders = [0, 1, 2].map(() => new TextDecoder('utf-8', { ignoreBOM: true }));
  /** @type {(address: number, size: number) => Uint8Array} */
  const bytesAt = (address, size) => new Uint8Array(bridgeOf().view.buffer, address >>> 0, size >>> 0);
  /** @type {Record<string, (...parameters: number[]) => unknown>} */
  const imports = {
    write: (fd, address, size) => write(decoders[fd].decode(bytesAt(address, size), { stream: true }), fd),
    clock: (clock) => (clock === 0 ? BigInt(Date.now()) * 1000000n : BigInt(Math.round(performance.now() * 1e6))),
    random: (address, size) => BigInt(crypto.getRandomValues(bytesAt(address, Math.min(size >>> 0, 65536))).length),
    exit(status) {
      throw new Exit(status);
    },
  };
  return imports;
}

/**
 * @param {Source} source
 * @returns {Promise<WebAssembly.Module>}
 */
async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) return WebAssembly.compile(source);
  const isLocation = typeof source === 'string' || /** @type {unknown} */ (source) instanceof URL;
  if (isLocation && isNode && !/^(https?|data|blob):/.test(String(source))) {
    const path = String(source).startsWith('file:') ? new URL(String(source)) : source;
    return WebAssembly.compile(await (await importFromNode('node:fs/promises')).readFile(path));
  }
  const response = isLocation ? await fetch(String(source)) : /** @type {Response} */ (source);
  if (!response.ok) throw new Error(`cannot load ${response.url}: status ${response.status}`);
  const canStream = response.headers.get('Content-Type') === 'application/wasm';
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

/**
 * @param {Description} description Its first type is `str`.
 * @param {Options} options
 */
async function instantiate(description, { source = description.url, imports = {}, write = defaultWriter() }) {
  /** @returns {Bridge} */
  const bridgeOf = () => bridge;
  const env = description.imports.map((signature) => [
    signature[1],
    wrapImport(bridgeOf, signature, imports[signature[0]]),
  ]);
  const crypto = environment.crypto || (await importFromNode('node:crypto')).webcrypto;
  const { exports } = await WebAssembly.instantiate(await compile(await source), {
    env: Object.fromEntries(env),
    nx: systemImports(bridgeOf, write, crypto),
  });
  const missing = description.exports.find(([, symbol]) => !(symbol in exports));
  if (missing) throw new Error(`the module does not export ${missing[1]}; build it and its header from one source`);
  const bridge = new Bridge(description.types, exports);
  const wrapped = description.exports.map((signature) => [
    signature[0],
    wrapExport(bridge, signature, description.stackLimit),
  ]);
  return Object.fromEntries([['memory', exports.memory], ...wrapped]);
}

/** @param {Description} description */
export const loaderFor =
  (description) =>
  (/** @type {Options} */ options = {}) =>
    instantiate(description, options);
