// What the tests in this folder share. Each is run from the repository's root, as `node TEST NXC`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const nxc = path.resolve(process.argv[2]);
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'nxc-wasm-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

/**
 * @param {string} program
 * @param {string[]} words
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function attempt(program, words, options = {}) {
  return spawnSync(program, words, { timeout: 300_000, maxBuffer: 1 << 28, ...options, encoding: 'utf8' });
}

/** @type {(...parameters: Parameters<typeof attempt>) => string} */
export function run(program, words, options) {
  const { status, stdout, stderr, error } = attempt(program, words, options);
  assert.equal(status, 0, `${program} ${words.join(' ')}\n${error ?? ''}${stdout}${stderr}`);
  return stdout;
}

/**
 * @param {string} name
 * @param {string | Uint8Array} contents
 */
export function scratchFile(name, contents) {
  const file = path.join(scratch, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, contents);
  return file;
}

/**
 * Writes NAME.wasm, NAME.mjs and NAME.d.mts into the scratch folder, and gives the path of the second.
 * @param {string} source
 */
export function buildLibrary(source, name = path.basename(source, '.nx')) {
  const stem = path.join(scratch, name);
  run(nxc, ['build', '--target', 'wasm32-none', '--verify', source, '-o', `${stem}.wasm`]);
  run(nxc, ['build', '--target', 'wasm32-none', '--emit', 'header', source, '-o', `${stem}.mjs`]);
  return `${stem}.mjs`;
}

/** @param {string} file */
export function checkTypes(file) {
  const options = ['--strict', '--noEmit', '--checkJs', '--skipDefaultLibCheck', '--module', 'nodenext'];
  run(path.resolve('node_modules/.bin/tsc'), [...options, file], { cwd: scratch });
}
