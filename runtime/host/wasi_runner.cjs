// runtime/host/wasi_runner.cjs: runs a wasm32-wasi module for `nxc run`. It serves the calls that std/ makes itself,
// because `node:wasi` confines a path to its folder, and here a path means what it means to a native program.
'use strict';
const fs = require('node:fs');
const os = require('node:os');

/**
 * From runtime/host/node.cpp. The first three are descriptors of files in memory; a list has a zero after each string.
 * @type {{module: number, arguments: number, environment: number, errnos: number[], stackLimit: number}}
 */
const setting = JSON.parse(process.argv[1]);

const TRAP_STATUS = 101;
const { EAGAIN, EBADF, EINVAL, EIO, EPIPE, ESPIPE } = os.constants.errno;
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;
const Right = { READ: 2n, SEEK: 4n, WRITE: 64n };
const FileType = { UNKNOWN: 0, CHARACTER_DEVICE: 2 };

/**
 * Node has no `lseek`, so the position in a regular file is kept here.
 * @typedef {{fd: number, position?: number, appends?: boolean, folder?: string}} Descriptor
 * @type {(Descriptor | undefined)[]}
 */
const descriptors = [{ fd: 0 }, { fd: 1 }, { fd: 2 }, { fd: -1, folder: '.' }, { fd: -1, folder: '/' }];

/** @type {WebAssembly.Memory} */
let memory;
const view = () => new DataView(memory.buffer);
/** @type {(address: number, size: number) => Buffer} */
const bytesAt = (address, size) => Buffer.from(memory.buffer, address, size);
/** @type {(address: number, value: number) => void} */
const put32 = (address, value) => view().setUint32(address, value, true);
/** @type {(address: number, value: bigint) => void} */
const put64 = (address, value) => view().setBigUint64(address, value, true);
/** @type {(errno: number) => Error} */
const failure = (errno) => Object.assign(new Error(), { errno: -errno });
/** @type {(error: unknown) => number} 0 for what is no system error. */
const errnoOf = (error) => -(/** @type {{errno?: number}} */ (error).errno || 0);

/** @param {number} fd */
function takeFile(fd) {
  const contents = fs.readFileSync(fd);
  fs.closeSync(fd);
  return contents;
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** @param {number} fd */
function openFile(fd) {
  const descriptor = descriptors[fd];
  if (!descriptor || descriptor.folder) throw failure(EBADF);
  return descriptor;
}

/** @param {number} fd */
function folderName(fd) {
  const folder = (descriptors[fd] || {}).folder;
  if (!folder) throw failure(EBADF);
  return folder;
}

/** @type {(folder: number, path: number, size: number) => Buffer} */
const pathAt = (folder, path, size) => Buffer.concat([Buffer.from(`${folderName(folder)}/`), bytesAt(path, size)]);

/**
 * Moves the bytes of the first buffer that has any; a short count is always allowed.
 * @param {(fd: number, bytes: Buffer, offset: number, size: number, position: number | null) => number} move
 * @returns {(fd: number, buffers: number, count: number, done: number) => void}
 */
function transfer(move) {
  return (fd, buffers, count, done) => {
    const file = openFile(fd);
    let at = buffers;
    while (at < buffers + 8 * (count - 1) && view().getUint32(at + 4, true) === 0) at += 8;
    const bytes = bytesAt(view().getUint32(at, true), count === 0 ? 0 : view().getUint32(at + 4, true));
    if (file.appends && file.position !== undefined) file.position = fs.fstatSync(file.fd).size;
    const moved = move(file.fd, bytes, 0, bytes.length, file.position === undefined ? null : file.position);
    if (file.position !== undefined) file.position += moved;
    put32(done, moved);
  };
}

/**
 * @param {string} name
 * @param {Buffer} text
 */
function stringListCalls(name, text) {
  /** @type {number[]} */
  const starts = [];
  for (let at = 0; at < text.length; at = text.indexOf(0, at) + 1) starts.push(at);
  return {
    [`${name}_sizes_get`](/** @type {number} */ count, /** @type {number} */ size) {
      put32(count, starts.length);
      put32(size, text.length);
    },
    [`${name}_get`](/** @type {number} */ list, /** @type {number} */ space) {
      starts.forEach((start, i) => put32(list + 4 * i, space + start));
      text.copy(bytesAt(space, text.length));
    },
  };
}

/** @type {Record<string, (...parameters: any[]) => void>} */
const calls = {
  ...stringListCalls('args', takeFile(setting.arguments)),
  ...stringListCalls('environ', takeFile(setting.environment)),
  proc_exit: (status) => process.exit(status),
  random_get: (buffer, size) => require('node:crypto').randomFillSync(bytesAt(buffer, size)),
  clock_time_get: (clock, _, time) =>
    put64(time, clock === 0 ? BigInt(Date.now()) * 1000000n : process.hrtime.bigint()),
  poll_oneoff(subscription, event, count, done) {
    if (count !== 1 || view().getUint8(subscription + 8) !== 0) throw failure(EINVAL);
    sleep(Number(view().getBigUint64(subscription + 24, true)) / 1e6);
    bytesAt(subscription, 8).copy(bytesAt(event, 32).fill(0));
    put32(done, 1);
  },
  fd_read: transfer(fs.readSync),
  fd_write: transfer(fs.writeSync),
  fd_close(fd) {
    const file = openFile(fd);
    descriptors[fd] = undefined;
    fs.closeSync(file.fd);
  },
  fd_seek(fd, offset, origin, result) {
    const file = openFile(fd);
    if (file.position === undefined) throw failure(ESPIPE);
    const position = [0, file.position, fs.fstatSync(file.fd).size][origin] + Number(offset);
    if (!(position >= 0 && Number.isSafeInteger(position))) throw failure(EINVAL);
    file.position = position;
    put64(result, BigInt(position));
  },
  fd_fdstat_get(fd, status) {
    const file = openFile(fd);
    const isTerminal = fs.fstatSync(file.fd).isCharacterDevice() && require('node:tty').isatty(file.fd);
    bytesAt(status, 24).fill(0)[0] = isTerminal ? FileType.CHARACTER_DEVICE : FileType.UNKNOWN;
    put64(status + 8, Right.READ | Right.WRITE | (file.position === undefined ? 0n : Right.SEEK));
  },
  fd_prestat_get: (fd, preopen) => put64(preopen, BigInt(folderName(fd).length) << 32n),
  fd_prestat_dir_name: (fd, name, size) => bytesAt(name, size).write(folderName(fd)),
  path_open(folder, _lookup, path, size, creation, rights, _inherited, appends, result) {
    const access = !(rights & Right.WRITE) ? O_RDONLY : rights & Right.READ ? O_RDWR : O_WRONLY;
    const flags = (creation & 1 && O_CREAT) | (creation & 4 && O_EXCL) | (creation & 8 && O_TRUNC);
    const fd = fs.openSync(pathAt(folder, path, size), access | flags | (appends & 1 && O_APPEND));
    const free = descriptors.includes(undefined) ? descriptors.indexOf(undefined) : descriptors.length;
    descriptors[free] = { fd, position: fs.fstatSync(fd).isFile() ? 0 : undefined, appends: Boolean(appends & 1) };
    put32(result, free);
  },
  path_unlink_file: (folder, path, size) => fs.unlinkSync(pathAt(folder, path, size)),
};

/**
 * Makes addresses unsigned, and turns a system error into WASI's number for it.
 * @param {(...parameters: any[]) => void} call
 * @returns {(...parameters: (number | bigint)[]) => number}
 */
function asImport(call) {
  return (...parameters) => {
    try {
      call(...parameters.map((value) => (typeof value === 'number' ? value >>> 0 : value)));
      return 0;
    } catch (error) {
      const errno = errnoOf(error);
      if (errno === 0) throw error;
      if (errno === EPIPE) process.exit(128 + os.constants.signals.SIGPIPE);
      if (errno === EAGAIN) sleep(1);
      return setting.errnos.indexOf(setting.errnos.includes(errno) ? errno : EIO);
    }
  };
}

function main() {
  if (parseInt(process.versions.node) < 20) require('node:v8').setFlagsFromString('--experimental-wasm-return-call');
  const imports = Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, asImport(call)]));
  const compiled = new WebAssembly.Module(takeFile(setting.module));
  const { exports } = new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: imports });
  memory = /** @type {WebAssembly.Memory} */ (exports.memory);
  try {
    /** @type {() => void} */ (exports._start)();
  } catch (error) {
    // The program reports its own traps, and exits. These are the engine's.
    const { message } = /** @type {Error} */ (error);
    const stackPointer = /** @type {WebAssembly.Global} */ (exports.__stack_pointer).value;
    const overflowed = stackPointer < setting.stackLimit || message.includes('call stack');
    fs.writeSync(2, `trap: ${overflowed ? 'stack overflow' : message}\n`);
    process.exit(TRAP_STATUS);
  }
}

main();
