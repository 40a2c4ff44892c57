// As much of a WebSocket client as the cases need. Node 20 has none that can send a token.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { request } from "node:http";

import { PATIENCE_MS } from "./cluster.js";

const [TEXT, BINARY, CLOSE, PING, PONG] = [1, 2, 8, 9, 10];

/**
 * Turns chunks into a function that gives exactly so many bytes, and fails at their end.
 * @param {AsyncIterator<Buffer>} chunks
 */
export function reader(chunks) {
  let held = Buffer.alloc(0);
  return async (/** @type {number} */ count) => {
    while (held.length < count) {
      const { done, value } = await chunks.next();
      assert(!done, "the socket has closed");
      held = Buffer.concat([held, value]);
    }
    const wanted = held.subarray(0, count);
    held = held.subarray(count);
    return wanted;
  };
}

/** @param {import("node:net").Socket} socket */
function speak(socket) {
  socket.setTimeout(PATIENCE_MS, () => socket.destroy());
  const read = reader(socket[Symbol.asyncIterator]());
  // Short messages only, under a mask of zeros.
  const send = (/** @type {Buffer} */ bytes, kind = BINARY) =>
    socket.write(Buffer.concat([Buffer.of(0x80 | kind, 0x80 | bytes.length, 0, 0, 0, 0), bytes]));
  // Unasked, since the gateway drops a silent viewer, and a case reads one socket at a time.
  const heartbeat = setInterval(() => send(Buffer.of(), PONG), 10_000).unref();
  socket.on("close", () => clearInterval(heartbeat)).on("error", () => socket.destroy());
  /** @param {number} wanted */
  async function* messages(wanted) {
    for (;;) {
      const [first, short] = await read(2);
      const wide = short < 126 ? undefined : await read(short === 126 ? 2 : 8);
      const length = wide?.reduce((sum, byte) => sum * 256 + byte, 0) ?? short;
      const [kind, bytes] = [first & 15, await read(length)];
      if (kind === CLOSE) return;
      if (kind === PING) send(bytes, PONG);
      if (kind === wanted) yield bytes;
    }
  }
  return {
    send,
    say: (/** @type {object} */ message) => send(Buffer.from(JSON.stringify(message)), TEXT),
    texts: () => messages(TEXT),
    bytes: () => messages(BINARY),
    close: () => socket.destroy(),
  };
}

/**
 * @param {URL} url
 * @param {string} token
 * @returns {Promise<{status?: number, socket?: ReturnType<typeof speak>}>} no socket if refused
 */
export function openSocket(url, token) {
  const headers = {
    Authorization: `Bearer ${token}`,
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": randomBytes(16).toString("base64"),
  };
  return new Promise((resolve, reject) => {
    request(url, { headers, agent: false, signal: AbortSignal.timeout(2 * PATIENCE_MS) })
      .on("upgrade", (response, socket, early) => {
        if (early.length > 0) socket.unshift(early);
        resolve({ status: response.statusCode, socket: speak(socket) });
      })
      .on("response", (response) => resolve({ status: response.resume().statusCode }))
      .on("error", reject)
      .end();
  });
}
