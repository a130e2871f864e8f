// Writes RGBA pixels as a PNG.
import { deflateSync, gzipSync } from 'node:zlib';

/** @param {number} value */
function bigEndian(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/**
 * @param {string} type
 * @param {Buffer} data
 */
function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  // A gzip stream ends with the same checksum, and then the length.
  const checksum = gzipSync(body).subarray(-8).readUInt32LE();
  return Buffer.concat([bigEndian(data.length), body, bigEndian(checksum)]);
}

/**
 * @param {Uint8Array} pixels
 * @param {number} width
 */
export function encodePng(pixels, width) {
  const rowBytes = 4 * width;
  const height = pixels.length / rowBytes;
  // Each row starts with its filter, which is none.
  const rows = Buffer.alloc(height * (rowBytes + 1));
  for (let y = 0; y < height; y++) rows.set(pixels.subarray(y * rowBytes, (y + 1) * rowBytes), y * (rowBytes + 1) + 1);
  const [bitsPerChannel, rgba] = [8, 6];
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([bigEndian(width), bigEndian(height), Buffer.of(bitsPerChannel, rgba, 0, 0, 0)])),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
