/**
 * Paints a link's frames. While one is decoded, all but the newest of the rest are skipped.
 * @param {import("./link.js").Link} link
 * @param {HTMLCanvasElement} canvas It gets the class `painted` with the first frame.
 */
export function paintFrames(link, canvas) {
  /** @type {Blob?} */
  let newest = null;
  let isPainting = false;
  link.on("frame", async (frame) => {
    newest = frame;
    if (isPainting) return;
    isPainting = true;
    while (newest) {
      const decoding = createImageBitmap(newest).catch(() => null);
      newest = null;
      const bitmap = await decoding;
      if (!bitmap) continue;
      if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
      canvas.classList.add("painted");
      bitmap.close();
    }
    isPainting = false;
  });
}
