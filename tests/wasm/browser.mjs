// The page of examples/web in headless Chromium. A further argument names a file for a screenshot.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { chromium } from 'playwright-core';

import { buildLibrary, checkTypes, run, scratch } from './common.mjs';

/** @type {Record<string, string>} */
const MEDIA_TYPES = { '.html': 'text/html', '.mjs': 'text/javascript', '.wasm': 'application/wasm' };

for (const name of ['index.html', 'page.mjs']) fs.copyFileSync(`examples/web/${name}`, path.join(scratch, name));
buildLibrary('examples/web/demo.nx');
checkTypes('page.mjs');

const server = http.createServer((request, response) => {
  const file = path.join(scratch, path.basename(request.url ?? ''));
  if (!(path.extname(file) in MEDIA_TYPES) || !fs.existsSync(file)) return void response.writeHead(404).end();
  response.writeHead(200, { 'Content-Type': MEDIA_TYPES[path.extname(file)] }).end(fs.readFileSync(file));
});
await new Promise((listening) => server.listen(0, '127.0.0.1', () => listening(undefined)));
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

const executablePath = process.env.CHROMIUM ?? run('which', ['chromium']).trim();
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'], timeout: 120_000 });
try {
  const page = await browser.newPage({ viewport: { width: 820, height: 860 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`http://127.0.0.1:${port}/index.html`);
  await page.waitForSelector('#drawn:not(:empty), #problem:not(:empty)');
  assert.equal(await page.textContent('#problem'), '');

  // Large enough that the module's memory has to grow.
  const size = 3_000_000;
  const dataTransfer = await page.evaluateHandle((length) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from({ length }, (_, i) => i % 251)], 'counting.bin'));
    return transfer;
  }, size);
  await page.dispatchEvent('#drop', 'drop', { dataTransfer });
  await page.waitForSelector('#digest:not(:empty)');
  const expected = createHash('sha256').update(Uint8Array.from({ length: size }, (_, i) => i % 251));
  assert.equal(await page.textContent('#digest'), expected.digest('hex'));

  // The set has an area of about 1.507, and the picture is 3.8 wide.
  const blackArea = () =>
    page.$eval('canvas', (canvas) => {
      const { data } = canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height) ?? new ImageData(1, 1);
      return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff000000).length * (3.8 / canvas.width) ** 2;
    });
  const area = await blackArea();
  assert.ok(area > 1.5 && area < 1.56, `the black area is ${area}`);
  if (process.argv[3]) await page.screenshot({ path: process.argv[3] });

  await page.click('canvas');
  assert.ok((await blackArea()) > 2 * area);
  await page.click('#reset');
  assert.equal(await blackArea(), area);
} finally {
  await browser.close();
  server.close();
}
