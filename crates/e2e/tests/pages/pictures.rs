//! Screenshots, printing, and `observe` with its OCR.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_testkit::Gateway;
use serde_json::{Value, json};

use crate::page::{Page, SHELL, holds, lacks};

async fn shot(page: &Page, arguments: Value) -> (Vec<u8>, String) {
    let result = page.gateway.call(&page.session, "browser_take_screenshot", arguments).await;
    assert!(!result.is_error, "{}", result.text);
    let image = result.json["content"]
        .as_array()
        .unwrap()
        .iter()
        .find(|part| part["type"] == "image")
        .unwrap();
    let base64 = image["data"].as_str().unwrap();
    assert!(base64.len() <= 5_000_000);
    (STANDARD.decode(base64).unwrap(), result.text)
}

fn png_size(png: &[u8]) -> [u32; 2] {
    assert!(png.starts_with(b"\x89PNG"));
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

on_both_browsers! {
    async fn screenshots_show_the_viewport_an_element_or_the_page(page) {
        page.show(r#"<button>Go</button><p style="height:1500px"></p><div id="a" style="width:200px;height:100px;background:red"></div>
            <div id="b" style="width:200px;height:100px;background:red"></div><div id="c" style="width:200px;height:100px;background:blue"></div>"#).await;
        let (plain, _) = shot(page, json!({})).await;
        assert_eq!(png_size(&plain), [1280, 720]);
        assert_ne!(shot(page, json!({ "refs": true })).await.0, plain);
        assert_eq!(shot(page, json!({})).await.0, plain, "the drawn refs are gone again");
        assert!(png_size(&shot(page, json!({ "fullPage": true })).await.0)[1] > 1800);
        assert!(shot(page, json!({ "type": "jpeg" })).await.0.starts_with(b"\xff\xd8"));
        let mut boxes = Vec::new();
        for target in ["#a", "#b", "#c"] {
            boxes.push(shot(page, json!({ "target": target })).await.0);
        }
        assert_eq!(png_size(&boxes[0]), [200, 100]);
        assert!(boxes[0] == boxes[1] && boxes[1] != boxes[2]);
    }

    async fn a_huge_or_noisy_page_gives_a_picture_that_models_accept(page) {
        page.go("/table").await;
        let (tall, text) = shot(page, json!({ "fullPage": true })).await;
        assert_eq!(png_size(&tall), [1280, 2000]);
        holds(&text, &["page 1 of"]);
        let (next, text) = shot(page, json!({ "fullPage": true, "page": 2 })).await;
        assert_ne!(next, tall);
        holds(&text, &["from 2000 px down"]);
        assert_eq!(png_size(&shot(page, json!({ "region": "0,0,320,90" })).await.0), [1280, 360]);
        page.fails("take_screenshot", json!({ "region": "1200,0,320,90" }), "invalid_argument").await;
        page.ok("resize", json!({ "width": 4000, "height": 1000 })).await;
        assert_eq!(png_size(&shot(page, json!({})).await.0), [2000, 500]);
        page.ok("resize", json!({ "width": 1280, "height": 720 })).await;
        page.show(r#"<canvas id="c" width="1200" height="2000"></canvas><script>const noise = new ImageData(1200, 2000);
            new Uint32Array(noise.data.buffer).forEach((_, at, all) => all[at] = Math.random() * 2 ** 32); $('c').getContext('2d').putImageData(noise, 0, 0)</script>"#).await;
        assert!(shot(page, json!({ "fullPage": true })).await.0.starts_with(b"\xff\xd8"));
    }

    async fn every_script_is_drawn_with_glyphs_not_boxes(page) {
        // Characters with no font are all drawn as the same box.
        page.show(r#"<p id="p" style="font-size:40px;width:60px;height:60px;overflow:hidden" contenteditable></p><style>p{caret-color:transparent}</style>"#).await;
        let mut pictures = Vec::new();
        for character in ["日", "本", "Ж", "한", "🙂", "🎉", "\u{10fffd}"] {
            page.ok("type", json!({ "target": "#p", "text": character })).await;
            let (picture, _) = shot(page, json!({ "target": "#p" })).await;
            assert!(!pictures.contains(&picture), "{character} is drawn as a box");
            pictures.push(picture);
        }
    }

    async fn a_printed_page_can_be_fetched_and_read(page) {
        page.go("/login").await;
        holds(&page.ok("pdf_save", json!({})).await, &["page-1.pdf"]);
        assert!(page.fetch("page-1.pdf").await.bytes().await.unwrap().starts_with(b"%PDF"));
        holds(&page.ok("read", json!({ "file": "page-1.pdf" })).await, &["Username"]);
    }

    async fn observe_reads_text_that_only_the_pixels_hold(page) {
        page.show(r#"<a href="/basic">Onward</a><canvas id="c" width="600" height="100" style="position:fixed;left:300px;top:300px"></canvas>
            <script>const pen = $('c').getContext('2d'); pen.font = '40px sans-serif'; pen.fillText('Painted' + ' words', 20, 60);
            console.log('hello'); fetch('http://evil.localhost:9/').catch(() => null.x)</script>"#).await;
        let seen = page.rest("GET", "/observe", Value::Null).await;
        let block = seen["ocr"]["blocks"].as_array().unwrap().iter().find(|block| block["text"] == "Painted words");
        let bbox = &block.unwrap_or_else(|| panic!("{}", seen["ocr"]))["bbox"];
        assert!((310.0..340.0).contains(&bbox["x"].as_f64().unwrap()) && (310.0..350.0).contains(&bbox["y"].as_f64().unwrap()), "{bbox}");
        lacks(seen["text_excerpt"].as_str().unwrap(), &["Painted"]);
        let link = &seen["interactables"][0];
        assert_eq!([&link["role"], &link["label"], &link["href"]], ["link", "Onward", &page.site.url("/basic")]);
        for (field, part) in [("console_messages", "hello"), ("page_errors", "TypeError"), ("request_failures", "evil.localhost"), ("dom_outline", "h1")] {
            holds(&seen[field].to_string(), &[part]);
        }
        holds(&page.ok("click", json!({ "target": link["element_id"] })).await, &["Basic controls"]);
    }
}

#[tokio::test]
async fn observe_says_when_tesseract_is_missing() {
    let shell = cloche_browser::find_chromium(Some(SHELL.as_ref())).unwrap();
    let gateway =
        Gateway::start_with(&["--chromium", shell.to_str().unwrap()], &[("PATH", "/nowhere")]);
    let session = gateway.open(json!({})).await;
    holds(
        &gateway.ok(&session, "browser_observe", json!({})).await,
        &["Tesseract is not on PATH", "apt-get install"],
    );
}
