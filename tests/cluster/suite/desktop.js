// What noVNC does with a headed session's desktop.

import assert from "node:assert/strict";

import { openSocket, reader } from "./socket.js";

/**
 * Shakes hands (RFC 6143), and gives the raw pixels of the first rectangle of the screen's corner.
 * @param {(bytes: Buffer) => unknown} send
 * @param {ReturnType<typeof reader>} read
 */
async function firstPixels(send, read) {
  const version = await read(12);
  assert.equal(version.toString(), "RFB 003.008\n");
  send(version);
  const [OPEN, SHARED, UPDATE, RAW] = [1, 1, 0, 0];
  assert((await read((await read(1))[0])).includes(OPEN));
  send(Buffer.of(OPEN));
  assert.equal((await read(4)).readUInt32BE(), 0);
  send(Buffer.of(SHARED));
  const screen = await read(24);
  await read(screen.readUInt32BE(20));
  // All of the 200 by 200 pixels at 0, 0.
  send(Buffer.of(3, 0, 0, 0, 0, 0, 0, 200, 0, 200));
  assert.equal((await read(4))[0], UPDATE);
  const rectangle = await read(12);
  assert.equal(rectangle.readInt32BE(8), RAW);
  return read((rectangle.readUInt16BE(4) * rectangle.readUInt16BE(6) * screen[4]) / 8);
}

/**
 * @param {string} session the session's address
 * @param {{person: string, colleague: string, agent: string}} tokens the first two are operators'
 */
export async function assertDesktopIsForThePersonInControl(session, { person, colleague, agent }) {
  const open = (/** @type {string} */ route, /** @type {string} */ token) =>
    openSocket(new URL(`${session}/${route}`), token);
  assert.equal((await open("desktop", person)).status, 409);
  const live = (await open("live", person)).socket ?? assert.fail("the live view was refused");
  try {
    live.say({ type: "take" });
    for await (const text of live.texts()) if (JSON.parse(text.toString()).inControl) break;
    assert.equal((await open("desktop", colleague)).status, 409);
    assert.equal((await open("desktop", agent)).status, 403);

    const desktop = (await open("desktop", person)).socket ?? assert.fail("the desktop was refused");
    try {
      const read = reader(desktop.bytes());
      assert(new Set(await firstPixels(desktop.send, read)).size > 2, "a window is drawn");
      live.say({ type: "release" });
      await assert.rejects(read(1 << 24), /closed/);
    } finally {
      desktop.close();
    }
  } finally {
    live.close();
  }
}
