// Every program among the cases and benchmarks, with nxc's further options: wasm-validate accepts its module, and
// wat2wasm makes the same bytes from its text.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

import { attempt, nxc, run, scratch } from './common.mjs';

const FOLDERS = ['tests/cases/language', 'tests/cases/pitfalls', 'tests/cases/intrinsics', 'bench/programs'];
const [binary, text, assembled] = ['a.wasm', 'a.wat', 'b.wasm'].map((name) => path.join(scratch, name));

let count = 0;
for (const source of FOLDERS.flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))) {
  if (!source.endsWith('.nx')) continue;
  const build = ['build', '--target', 'wasm32-wasi', ...process.argv.slice(3), source];
  const { status, stderr } = attempt(nxc, [...build, '-o', binary]);
  if (status === 1 && /^\/\/ needs:/m.test(fs.readFileSync(source, 'utf8'))) continue;
  assert.equal(status, 0, stderr);
  run(nxc, [...build, '--emit', 'asm', '-o', text]);
  run('wasm-validate', ['--enable-tail-call', binary]);
  run('wat2wasm', ['--enable-tail-call', text, '-o', assembled]);
  const [ours, theirs] = [fs.readFileSync(binary), fs.readFileSync(assembled)];
  assert.ok(ours.subarray(0, theirs.length).equals(theirs), `${source}: the text and the binary differ`);
  assert.equal(ours[theirs.length], 0, `${source}: more than the names follows`);
  count++;
}
assert.ok(count > 100);
console.log(`${count} modules are valid and match their text`);
