import assert from "node:assert/strict";
import { it } from "node:test";

import { eventually, shell } from "./cluster.js";
import { call, rest, restJson } from "./gateway.js";
import { SHARED, readySession, urlOf } from "./fixtures.js";

export function browserCases() {
  it("a screenshot shows CJK and emoji as glyphs, and not as boxes", async () => {
    await readySession(SHARED);
    await call(SHARED, "browser_navigate", { url: `${urlOf("listed")}/glyphs` });
    const pictures = [];
    for (let glyph = 0; glyph < 8; glyph++) {
      pictures.push((await call(SHARED, "browser_take_screenshot", { target: `#g${glyph}`, type: "png" })).image);
    }
    assert(pictures[6] === pictures[7], "two missing glyphs look alike");
    assert.equal(new Set(pictures).size, 7);
  });

  it("observe reads the page by OCR, and its screenshot and a download come through /artifacts", async () => {
    await readySession(SHARED);
    await call(SHARED, "browser_navigate", { url: urlOf("listed") });
    const seen = await restJson("GET", `/sessions/${SHARED}/observe`);
    assert.match(seen.ocr.text_excerpt, /Quarterly harvest report/, seen.ocr.error);
    assert.match((await rest("GET", seen.screenshot_url)).headers.get("Content-Type") ?? "", /^image\//);

    await call(SHARED, "browser_navigate", { url: `${urlOf("shop")}/download` });
    const { text } = await call(SHARED, "browser_click", { target: "main a" });
    const link = /^Download: .* at (\S+)/m.exec(text)?.[1] ?? assert.fail(text);
    assert.equal(await (await rest("GET", link)).text(), "id,total\n1,42\n");
  });

  it("a heavy page draws with the default /dev/shm", async () => {
    const { podName } = await readySession(SHARED);
    assert.match(await shell(podName, "df -m --output=size /dev/shm"), /\b64$/m);
    await call(SHARED, "browser_navigate", { url: `${urlOf("listed")}/heavy` });
    assert((await call(SHARED, "browser_take_screenshot")).image);
    assert.match((await call(SHARED, "browser_snapshot")).text, /"Witness"/);
  });

  it("many tabs, opened and closed, leave no zombie and no process", async () => {
    const { podName } = await readySession(SHARED);
    await call(SHARED, "browser_navigate", { url: urlOf("listed") });
    const states = async () =>
      (await shell(podName, "grep -h ^State /proc/[0-9]*/status 2>/dev/null; true")).trim().split("\n");
    const before = (await states()).length;
    for (let tab = 0; tab < Number(process.env.CLOCHE_TABS ?? 200); tab++) {
      await call(SHARED, "browser_tabs", { action: "new", url: urlOf("listed") });
      await call(SHARED, "browser_tabs", { action: "close", index: 1 });
    }
    // Chromium may keep one spare renderer.
    await eventually("the tabs' processes to be reaped", async () => {
      const now = await states();
      return now.length <= before + 1 && !now.some((state) => state.includes("zombie"));
    });
  });
}
