// `nxc lsp`, through the protocol library that VS Code's client is built on. Usage: node lsp.mjs NXC
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import protocol from 'vscode-languageserver-protocol/node.js';

const nxc = process.argv[2];
const folder = realpathSync(mkdtempSync(`${tmpdir()}/nxc lsp é-`));
const server = spawn(nxc, ['lsp'], { env: { ...process.env, XDG_CACHE_HOME: `${folder}/.cache` } });
const client = protocol.createProtocolConnection(
  new protocol.StreamMessageReader(server.stdout),
  new protocol.StreamMessageWriter(server.stdin),
);
const texts = new Map();
const published = new Map();
client.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) => published.set(uri, diagnostics));
client.listen();

const SHAPES = `/// A place.
struct Point {
    x: f64
    _hidden: i64
    /// Moves it.
    func shift(self: *Point, by: f64, times: i64) { self.x += by * (times as f64) + (self._hidden as f64) }
}
enum Kind { Round, Flat(Point) }
func origin() -> Point { return Point{x: 0} }
`;
const MAIN = `import "shapes.nx"
import "std/mem.nx" as mem
func main() {
    var point = origin()
    println("😀é {}", point.x); point.shift(1, 2)
    mem.free(mem.alloc<u64>(__popcnt64(7) as i64))
}
`;

const uriOf = (name) => pathToFileURL(`${folder}/${name}`).href;
const ask = (method, name, more = {}) =>
  client.sendRequest(`textDocument/${method}`, { textDocument: { uri: uriOf(name) }, ...more });

/** The position just after the first `before`. JavaScript counts in UTF-16 units, as the protocol does. */
function positionAfter(name, before) {
  const text = texts.get(name);
  assert.ok(text.includes(before), before);
  const lines = text.slice(0, text.indexOf(before) + before.length).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}
const askAfter = (method, name, before, more = {}) =>
  ask(method, name, { position: positionAfter(name, before), ...more });

async function open(name, text) {
  texts.set(name, text);
  const textDocument = { uri: uriOf(name), languageId: 'nx', version: 1, text };
  await client.sendNotification('textDocument/didOpen', { textDocument });
}

async function insert(name, before, text) {
  const place = positionAfter(name, before);
  texts.set(name, texts.get(name).replace(before, before + text));
  await client.sendNotification('textDocument/didChange', {
    textDocument: { uri: uriOf(name), version: 2 },
    contentChanges: [{ range: { start: place, end: place }, text }],
  });
}

async function diagnosticsOf(name) {
  await ask('documentSymbol', name); // its answer follows all that was published
  return published.get(uriOf(name));
}

async function completionsFor(typed) {
  await open('main.nx', MAIN);
  await insert('main.nx', 'origin()\n', `    ${typed}\n`);
  return (await askAfter('completion', 'main.nx', `origin()\n    ${typed}`)).map((item) => item.label);
}

writeFileSync(`${folder}/shapes.nx`, SHAPES);
writeFileSync(`${folder}/closed.nx`, 'import "shapes.nx"\nfunc left() -> f64 { return origin().x }\n');
await client.sendRequest('initialize', { processId: null, rootUri: pathToFileURL(folder).href, capabilities: {} });

test('errors come and go as one types, at UTF-16 positions and with any line end', async () => {
  for (const end of ['\n', '\r\n', '\r']) {
    await open('main.nx', MAIN.replaceAll('\n', end));
    assert.deepEqual(await diagnosticsOf('main.nx'), []);
    await insert('main.nx', '{}", point', 's');
    const [error, ...more] = await diagnosticsOf('main.nx');
    assert.deepEqual(error.range, {
      start: positionAfter('main.nx', '{}", '),
      end: positionAfter('main.nx', '{}", points'),
    });
    assert.match(error.message, /Fix: .*point/);
    assert.deepEqual(more, []);
  }
});

test('warnings', async () => {
  await open('other.nx', 'func main() {\n    let spare = 1\n}\n');
  const [warning] = await diagnosticsOf('other.nx');
  assert.deepEqual([warning.severity, warning.range.start], [2, { line: 1, character: 8 }]);
});

test('an unsaved import counts', async () => {
  await open('main.nx', MAIN);
  await open('shapes.nx', SHAPES.replace('origin', 'centre'));
  assert.match((await diagnosticsOf('main.nx'))[0].message, /origin/);
  await client.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf('shapes.nx') } });
  assert.deepEqual(await diagnosticsOf('main.nx'), []);
});

test('hover', async () => {
  const hover = async (before) => (await askAfter('hover', 'main.nx', before)).contents.value;
  assert.match(await hover('var po'), /var point: Point/);
  assert.match(await hover('point.sh'), /func shift\(self: \*Point, by: f64, times: i64\)[^]*Moves it/);
  assert.match(await hover('__pop'), /bits[^]*x86_64: yes; riscv64: yes/);
});

test('definition, in std/ too', async () => {
  const field = await askAfter('definition', 'main.nx', '{}", point.');
  assert.equal(new URL(field.uri).href, uriOf('shapes.nx'));
  assert.deepEqual(field.range.start, { line: 2, character: 4 });
  const { uri, range } = await askAfter('definition', 'main.nx', 'mem.fr');
  assert.match(readFileSync(new URL(uri), 'utf8').split('\n')[range.start.line], /^func free</);
});

test('references and rename reach files that are not open', async () => {
  const context = { includeDeclaration: false };
  assert.equal((await askAfter('references', 'main.nx', 'var po', { context })).length, 2);
  const { changes } = await askAfter('rename', 'main.nx', '{}", point.', { newName: 'across' });
  const counts = Object.entries(changes).map(([uri, edits]) => [uri.split('/').at(-1), edits.length]);
  assert.deepEqual(Object.fromEntries(counts), { 'closed.nx': 1, 'main.nx': 1, 'shapes.nx': 3 });
  await assert.rejects(askAfter('rename', 'main.nx', 'var po', { newName: 'while' }), /no name/);
  await assert.rejects(askAfter('rename', 'main.nx', 'mem.fr', { newName: 'drop' }), /standard library/);
});

test('completion in code that does not parse', async () => {
  assert.deepEqual(await completionsFor('_ = (point.'), ['x', 'shift']);
  assert.deepEqual(await completionsFor('if origin().sh'), ['x', 'shift']);
  assert.deepEqual(await completionsFor('let k = (Kind.'), ['Round', 'Flat']);
  assert.ok((await completionsFor('_ = (mem.')).includes('alloc'));
  const names = await completionsFor('let n = (p');
  for (const name of ['point', 'origin', 'Point', 'mem', 'println', 'while', '__popcnt64', 'Option']) {
    assert.ok(names.includes(name), name);
  }
  assert.ok(!names.includes('alloc') && !names.includes('by'));
});

test('completion on a type parameter, and after an import without a path', async () => {
  await open('other.nx', 'func size<T>(thing: T) -> i64 { return thing.size() }\n');
  assert.deepEqual(await askAfter('completion', 'other.nx', 'thing.'), []);
  await open('other.nx', 'import\nfunc main() { ma }\n');
  assert.ok((await askAfter('completion', 'other.nx', '{ ma')).some((item) => item.label === 'main'));
});

test('signature help', async () => {
  await completionsFor('point.shift(min(1, 2), ');
  const help = await askAfter('signatureHelp', 'main.nx', 'min(1, 2), ');
  assert.equal(help.signatures[0].parameters[help.activeParameter].label, 'times: i64');
});

test('symbols and formatting', async () => {
  await open('shapes.nx', SHAPES.replace('x: f64', 'x :f64'));
  const symbols = await ask('documentSymbol', 'shapes.nx');
  const outline = symbols.map(({ name, children = [] }) => [name, ...children.map((child) => child.name)].join(' '));
  assert.deepEqual(outline, ['Point x _hidden shift', 'Kind Round Flat', 'origin']);
  assert.equal((await ask('formatting', 'shapes.nx'))[0].newText, SHAPES);
});

test('every question has an answer at every length of a file', async () => {
  for (let length = 0; length < SHAPES.length; length += 7) {
    await open('other.nx', SHAPES.slice(0, length));
    for (const method of ['hover', 'definition', 'completion', 'signatureHelp', 'documentSymbol', 'formatting']) {
      await askAfter(method, 'other.nx', texts.get('other.nx'));
    }
  }
});

test('wrong messages get errors', async () => {
  await assert.rejects(client.sendRequest('no/such', {}), { code: -32601 });
  await assert.rejects(ask('hover', 'main.nx'), { code: -32602 });
  const { stdout, status } = spawnSync(nxc, ['lsp'], { input: 'Content-Length: 3\r\n\r\n{{{' });
  assert.match(stdout.toString(), /-32700/);
  assert.equal(status, 1);
});

test('an orderly end', async () => {
  await client.sendRequest('shutdown');
  const ended = once(server, 'exit');
  await client.sendNotification('exit');
  assert.deepEqual(await ended, [0, null]);
});

after(() => {
  server.kill();
  rmSync(folder, { recursive: true });
});
