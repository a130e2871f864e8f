// The ES module and the declarations of `--emit header`, under Node.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { pathToFileURL } from 'node:url';

import { buildLibrary, checkTypes, scratch, scratchFile } from './common.mjs';

const SOURCE = 'tests/wasm/library.nx';
const { load, Trap, Exit } = await import(pathToFileURL(buildLibrary(SOURCE)).href);
let printed = '';
/** @type {Record<string, (...values: any[]) => unknown>} */
const imports = {
  report(label, values) {
    values[2] = 30 + library.add_narrow(1, 1);
    return label.length * 100;
  },
  make_point: (scale) => ({ x: 0, y: scale.value }),
};
const library = await load({ imports, write: (/** @type {string} */ text) => (printed += text) });

test('scalars keep their width and sign', () => {
  assert.equal(library.add_narrow(-100, 156), 56);
  assert.equal(library.add_narrow(-1, 0), -1);
  assert.equal(library.largest_u32(), 0xffffffff);
  assert.equal(library.next_u64(2n ** 63n), 2n ** 63n + 1n);
  assert.equal(library.next_u64(4), 5n);
  assert.equal(library.is_green(200, true), true);
  assert.equal(library.then$(), 7);
});

test('structs, arrays and enums cross by value', () => {
  assert.deepEqual(library.double({ value: 1.5 }), { value: 3 });
  assert.deepEqual(library.flip({ set: false }), { set: true });
  assert.deepEqual(library.middle({ x: 0, y: 1 }, { x: 3, y: 2 }), { x: 1.5, y: 1.5 });
  assert.deepEqual(library.reversed([1, -2, 3]), Int16Array.of(3, -2, 1));
  assert.deepEqual(library.grown(library.grown({ tag: 'Empty' })), { tag: 'Box', values: [{ x: 1, y: 1 }, -4] });
  assert.deepEqual(library.halve(8), { tag: 'Some', values: [4] });
  assert.deepEqual(library.halve(9), { tag: 'None', values: [] });
});

test('typed arrays, arrays and strings are slices', () => {
  assert.equal(library.dot(Float32Array.of(9, 1, 2).subarray(1), [10, 100]), 210);
  assert.equal(library.dot(null, []), 0);
  assert.equal(library.after('añb€', 3), 'b€');
  assert.deepEqual(library.tail([1, -2n]), BigInt64Array.of(-2n));
  assert.equal(library.count_letters({ label: 'ab', children: [{ label: 'cde', children: [] }] }), 5n);
  const points = [{ x: 1, y: 2 }];
  library.shift_all(points, 10);
  assert.deepEqual(points, [{ x: 11, y: 2 }]);
});

test('writes come back after the memory has grown', () => {
  const before = library.memory.buffer;
  const items = Int32Array.of(5, 5, 5);
  library.fill_after_growth(items, 40);
  assert.notEqual(library.memory.buffer, before);
  assert.deepEqual(items, Int32Array.of(5, 6, 7));
});

test("a view of the module's memory is used in place", () => {
  const address = library.reserve(3);
  library.fill_after_growth(new Int32Array(library.memory.buffer, address, 3), 60);
  assert.deepEqual(new Int32Array(library.memory.buffer, address, 3), Int32Array.of(0, 1, 2));
});

test('arguments are freed, after a trap too', () => {
  const text = 'x'.repeat(3 << 20);
  library.after(text, text.length);
  const size = library.memory.buffer.byteLength;
  for (let i = 0; i < 30; i++) assert.throws(() => library.after(text, -1), Trap);
  assert.equal(library.memory.buffer.byteLength, size);
});

test('imports take views and strings, and may call back', async () => {
  assert.equal(library.call_host(), 532.5);
  await assert.rejects(load(), /needs a function as imports\./);
});

test('a trap is an error with its place, and the instance goes on', () => {
  const line =
    fs
      .readFileSync(SOURCE, 'utf8')
      .split('\n')
      .findIndex((text) => text.endsWith('// traps')) + 1;
  const message = `${SOURCE}:${line}:17: trap: index out of range`;
  // The frames of these calls would fill the stack.
  for (let i = 0; i < 20; i++) assert.throws(() => library.item(-1), { name: 'Trap', message, file: SOURCE, line });
  assert.throws(() => library.require(false), { reason: 'assertion failed: it must hold' });
  assert.throws(() => library.recurse(5000, null), { message: 'trap: stack overflow' });
  assert.equal(library.item(3), 9);
});

test('wrong arguments are refused', () => {
  assert.throws(() => library.dot(null, Float64Array.of(1)), /expected a Float32Array/);
  assert.throws(() => library.reversed([1]), /expected 3 elements/);
  assert.throws(() => library.middle({ x: 1 }, { x: 1, y: 1 }), /expected a number/);
  assert.throws(() => library.grown({ tag: 'Star' }), /expected the tag Empty or Circle or Box/);
  assert.throws(() => library.halve(), /takes 1 arguments, not 0/);
});

test('printing and exit reach the host', () => {
  library.greet('Welt');
  assert.equal(printed, 'Grüße, Welt!\n');
  assert.throws(() => library.leave(3), new Exit(3));
});

test('a module that does not print needs no imports and no loader', async () => {
  const source = scratchFile('plain.nx', 'export func ratio(a: i32, b: i32) -> i32 { return a / b }\n');
  const plain = await import(pathToFileURL(buildLibrary(source, "it's #1")).href);
  assert.equal((await plain.default()).ratio(7, 2), 3);
  const { instance } = await WebAssembly.instantiate(fs.readFileSync(path.join(scratch, "it's #1.wasm")));
  assert.throws(() => /** @type {Function} */ (instance.exports.ratio)(1, 0), WebAssembly.RuntimeError);
});

test('tsc --strict accepts the declarations, and they catch mistakes', () => {
  const use = `import load, { Point, Trap } from './library.mjs';
    const library = await load({ imports: { report: (s, v) => s.length + v[0], make_point: (m) => ({ x: m.value, y: 0 }) } });
    const point: Point = library.middle({ x: 0, y: 0 }, { x: 1, y: 1 });
    const text: string = library.after(new Uint8Array(2), 1n);
    const shape = library.grown({ tag: 'Circle', values: [point.x] });
    export const side: number = shape.tag === 'Box' ? shape.values[0].y : text.length + Trap.length;
    // @ts-expect-error
    library.fill_after_growth(new Float32Array(1), 0);
    // @ts-expect-error
    library.is_green(1, true);
    // @ts-expect-error
    await load();`;
  checkTypes(scratchFile('use.mts', use));
});
