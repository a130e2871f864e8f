// wasm32-wasi as a user meets it: paths, arguments, limits and errors, under `nxc run` and under Node's own WASI.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { attempt, nxc, run, scratch, scratchFile } from './common.mjs';

const WASI = ['--target', 'wasm32-wasi'];
const cat = scratchFile(
  'cat.nx',
  `import "std/os.nx"
func main() -> i64 {
    for path in args()[1..] {
        match read_file(path) {
            Ok(bytes) => { println("{}", bytes) }
            Err(errno) => { println("{}", errno) }
        }
    }
    println("{}", env("GREETING").or("none"))
    return 3
}`,
);
const outer = scratchFile('outer.txt', 'outer');
const cwd = path.dirname(scratchFile('work/inner.txt', 'inner'));
scratchFile('far/near.txt', 'beside the target');
fs.mkdirSync(path.join(scratch, 'far/away'));
fs.symlinkSync(path.join(scratch, 'far/away'), path.join(cwd, 'link'));

/** @param {string} source */
function build(source) {
  run(nxc, ['build', ...WASI, source], { cwd: scratch });
  return path.join(scratch, `${path.basename(source, '.nx')}.wasm`);
}

test('a path means what it means natively', () => {
  const paths = [
    'inner.txt',
    './inner.txt',
    outer,
    '../outer.txt',
    'link/../near.txt',
    'absent',
    '.',
    '',
    'inner.txt/',
  ];
  const options = { cwd, env: { ...process.env, GREETING: 'hello' } };
  const expected = 'inner\ninner\nouter\nouter\nbeside the target\n-2\n-21\n-2\n-20\nhello\n';
  for (const target of [[], WASI, [...WASI, '--interp']]) {
    const { status, stdout, stderr } = attempt(nxc, ['run', ...target, cat, '--', ...paths], options);
    assert.deepEqual([status, stdout, stderr], [3, expected, '']);
  }
});

test("the module runs on Node's own WASI, within its folders", () => {
  const host = scratchFile(
    'host.cjs',
    `const [file, ...paths] = process.argv.slice(2);
    const preopens = { '.': '.', '/data': '..' };
    const wasi = new (require('node:wasi').WASI)({ version: 'preview1', args: ['cat', ...paths], preopens });
    const compiled = new WebAssembly.Module(require('node:fs').readFileSync(file));
    wasi.start(new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi.wasiImport }));`,
  );
  const paths = ['inner.txt', '/data/outer.txt', '/database', '../outer.txt'];
  const { stdout, stderr } = attempt(process.execPath, [host, build(cat), ...paths], { cwd });
  assert.equal(stdout, 'inner\nouter\n-2\n-13\nnone\n', stderr);
});

test('hello world is under 4 KiB', () => {
  const { size } = fs.statSync(build(scratchFile('hello.nx', 'func main() { println("Hello, world!") }')));
  assert.ok(size < 4096, `${size} bytes`);
});

test('deep recursion works, and either stack overflows cleanly', () => {
  const source = scratchFile(
    'deep.nx',
    `import "std/os.nx"
@noinline
func plain(n: i64) -> i64 { return if n == 0 { 0 } else { plain(n - 1) * 3 % 7 + 1 } }
@noinline
func framed(n: i64, above: []i64) -> i64 {
    var frame: [100]i64
    frame[n % 100] = above[0]
    return if n == 0 { 0 } else { framed(n - 1, frame) + frame[1] }
}
func main() {
    var first: [1]i64
    println("{}", plain(200_000) + framed(9000, first))
    flush()
    println("{}", if args().len == 1 { plain(-1) } else { framed(20_000, first) })
}`,
  );
  for (const words of [[], ['framed']]) {
    const { status, stdout, stderr } = attempt(nxc, ['run', ...WASI, source, '--', ...words]);
    assert.deepEqual([status, stdout, stderr], [101, '4\n', 'trap: stack overflow\n']);
  }
});

test('a missing Node is named', () => {
  const { status, stderr } = attempt(nxc, ['run', ...WASI, cat], { env: { PATH: scratch } });
  assert.equal(status, 1);
  assert.match(stderr, /cannot start `node`[^]*Fix: install Node\.js/);
});

test('what WebAssembly cannot do is a located error', () => {
  const parameters = Array.from({ length: 1001 }, (_, i) => `p${i}: i32`).join(', ');
  const exported = Array.from({ length: 100_000 }, (_, i) => `export func f${i}() {}\n`).join('');
  /** @type {[string, string, string, RegExp][]} */
  const refused = [
    ['run', 'wasi', 'extern func puts(s: *const u8)\nfunc main() { puts("") }', /1:\d+: error: `puts` is an import/],
    ['build', 'wasi', 'extern var n: i64\nfunc main() -> i64 { return n }', /1:\d+: error: `n` is extern/],
    [
      'build',
      'wasi',
      'import "std/thread.nx"\nfunc f(n: *i64) {}\nfunc main() { _ = spawn<i64>(f, null) }',
      /3:\d+: error:/,
    ],
    [
      'build',
      'none',
      'import "std/os.nx"\nexport func f() { _ = read_file("a") }',
      /bad\.nx:2:23: error: `read_file` needs/,
    ],
    ['build', 'none', 'export func memory() {}', /1:\d+: error: every WebAssembly module has/],
    ['build', 'none', `export func f(${parameters}) {}`, /1:\d+: error: `f` takes more/],
    ['build', 'none', exported, /\d+:\d+: error: `f\d+` is one more than/],
    ['build', 'none', 'export var a: [2147000000]u8', /1:\d+: error: with `a`, the globals/],
    ['run', 'none', 'func main() {}', /is run by the JavaScript that imports it/],
  ];
  for (const [command, system, text, message] of refused) {
    const source = scratchFile('bad.nx', text);
    const { status, stderr } = attempt(nxc, [command, '--target', `wasm32-${system}`, source], { cwd: scratch });
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  }
  assert.ok(!fs.existsSync(path.join(scratch, 'bad.wasm')));
});
