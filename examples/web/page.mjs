// The page's script. demo.mjs, with its declarations, comes from `nxc build --emit header`.
import load from './demo.mjs';

const WHOLE_SET = { center_x: -0.6, center_y: 0, width: 3.8 };
const NARROWEST_WIDTH = 2e-4; // f32 has no finer pixels
const STEP_LIMIT = 400;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (element('picture'));
const chooser = /** @type {HTMLInputElement} */ (element('file'));

addEventListener('unhandledrejection', ({ reason }) => (element('problem').textContent = String(reason)));
addEventListener('error', ({ message }) => (element('problem').textContent = message));

const demo = await load();
let view = WHOLE_SET;

/** @param {number} start */
const timeSince = (start) => `${(performance.now() - start).toFixed(1)} ms`;

/** @param {File | undefined} file */
async function hash(file) {
  if (!file) return;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = performance.now();
  const digest = demo.digest(bytes);
  element('hashed').textContent = `${file.name}: ${file.size.toLocaleString('en')} bytes in ${timeSince(start)}`;
  element('digest').textContent = Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** @param {typeof view} shown */
function draw(shown) {
  view = shown;
  const image = new ImageData(canvas.width, canvas.height);
  const start = performance.now();
  demo.draw_mandelbrot(image.data, image.width, view, STEP_LIMIT);
  element('drawn').textContent = `Drawn in ${timeSince(start)}.`;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

const drop = element('drop');
drop.addEventListener('dragover', (event) => {
  event.preventDefault();
  drop.classList.add('over');
});
drop.addEventListener('dragleave', () => drop.classList.remove('over'));
drop.addEventListener('drop', (event) => {
  event.preventDefault();
  drop.classList.remove('over');
  hash(event.dataTransfer?.files[0]);
});
chooser.addEventListener('change', () => hash(chooser.files?.[0]));

canvas.addEventListener('click', ({ offsetX, offsetY }) => {
  const scale = view.width / canvas.clientWidth;
  draw({
    center_x: view.center_x + (offsetX - canvas.clientWidth / 2) * scale,
    center_y: view.center_y + (offsetY - canvas.clientHeight / 2) * scale,
    width: Math.max(view.width / 3, NARROWEST_WIDTH),
  });
});
element('reset').addEventListener('click', () => draw(WHOLE_SET));
draw(WHOLE_SET);
