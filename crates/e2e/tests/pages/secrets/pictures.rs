//! Screenshots and printed pages, read back by OCR and as text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_testkit::{Gateway, read_picture};
use serde_json::{Value, json};

use super::{SECRET, SPEC, shows_no_secret, sign_in};
use crate::page::{NO_GRANT, Page, SHELL, holds, lacks};

/// A word on a line of dots confuses OCR, so these pages put their labels on lines of their own.
pub const LARGE: &str = "<style>p { white-space: pre-line; line-height: 1.6; margin: 0 } body, input { font: 28px sans-serif } input, iframe { display: block; width: 700px; border: 0 }</style>";

pub async fn read_screenshot(page: &Page) -> String {
    let result = page.gateway.call(&page.session, "browser_take_screenshot", json!({})).await;
    let parts = result.json["content"].as_array().unwrap();
    let base64 = parts.iter().find_map(|part| part["data"].as_str()).expect(&result.text);
    read_picture(&STANDARD.decode(base64).unwrap()).await
}

on_both_browsers! {
    async fn an_echo_is_masked_in_a_printed_page_and_in_every_frame_of_a_screenshot(page, SPEC) {
        let inner = page.put(&format!("{LARGE}<p id=out></p><script>onmessage = ({{ data }}) => $('out').textContent = `Framed\n${{data}}`</script>")).await;
        let body = format!(r#"{LARGE}<p id="out"></p><input id="hint"><iframe src="{{{{other}}}}{inner}" height="250"></iframe>
            <button onclick="record('kept', [$('out').textContent, $('hint').placeholder, $('pw').value])">Save</button>"#);
        let script = "$('pw').type = 'text'; $('out').textContent = `Echoed\n${v}`; $('hint').placeholder = v; frames[0].postMessage(v, '*')";
        sign_in(page, &body, script).await;
        page.ok("wait_for", json!({ "text": "Framed" })).await;
        page.ok("pdf_save", json!({})).await;
        // The file's own text, since `browser_read` would scrub it once more.
        let printed = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&printed, page.fetch("page-1.pdf").await.bytes().await.unwrap()).unwrap();
        let text = cloche_testkit::cloche().arg("document-text").arg(printed.path()).output().unwrap().stdout;
        let (seen, text) = (read_screenshot(page).await, String::from_utf8(text).unwrap());
        holds(&seen, &["Echoed", "Framed"]);
        holds(&text, &["Echoed"]);
        shows_no_secret(&(seen + &text));
        page.ok("click", json!({ "target": "button" })).await;
        page.records("kept", json!([[format!("Echoed\n{SECRET}"), SECRET, SECRET]])).await;
    }
}

#[tokio::test]
async fn an_approval_shows_neither_the_secret_nor_its_echo() {
    let page = &Page::open(SHELL, SPEC).await;
    let body = format!(
        r#"{LARGE}<p id="out"></p><button onclick="fetch('/unlisted', {{ method: 'POST', body: 'word=' + encodeURIComponent($('pw').value) }})">Send</button>"#
    );
    sign_in(page, &body, "$('out').textContent = `Echoed\n${v}`").await;
    shows_no_secret(&page.fails("click", json!({ "target": "button" }), "approval_required").await);
    let (_, approvals) = page.gateway.rest("GET /approvals", Value::Null).await;
    assert_eq!(approvals[0]["request"]["body"], "word=[hidden]");
    shows_no_secret(&approvals.to_string());
    let picture = page
        .gateway
        .request(reqwest::Method::GET, approvals[0]["screenshot_url"].as_str().unwrap());
    let seen = read_picture(&picture.send().await.unwrap().bytes().await.unwrap()).await;
    holds(&seen, &["Echoed"]);
    shows_no_secret(&seen);
}

#[tokio::test]
async fn a_page_that_undoes_the_mask_gets_no_picture() {
    let page = &super::open().await;
    let script = "const echo = () => $('out').textContent = v; echo();
        new MutationObserver(() => $('out').textContent === v || echo()).observe($('out'), { subtree: true, characterData: true })";
    sign_in(page, r#"<p id="out"></p>"#, script).await;
    holds(&page.fails("take_screenshot", json!({}), "not_actionable").await, &["keeps rewriting"]);
}

#[tokio::test]
async fn ocr_reads_personal_data_in_a_screenshot_unless_the_policy_redacts_pixels() {
    let body = format!(
        r#"{LARGE}<p>Written
ada@example.org</p><input value="Entered 078-05-1120"><canvas id="c" width="900" height="80"></canvas><img id="i">
        <script>const pen = $('c').getContext('2d'); pen.font = '32px sans-serif';
        pen.fillText('Pictured grace@example.net', 10, 50); $('i').src = $('c').toDataURL();
        pen.clearRect(0, 0, 900, 80); pen.fillText('Painted 5555 5555 5555 4444', 10, 50)</script>"#
    );
    let personal = ["example.org", "078-05", "example.net", "4444"];
    let control = &Page::open(SHELL, NO_GRANT).await;
    control.show(&body).await;
    holds(&read_screenshot(control).await, &personal);

    let page = &Page::open(SHELL, "redaction: {screenshots: true}").await;
    page.show(&body).await;
    let seen = read_screenshot(page).await;
    holds(&seen, &["Written", "Pictured", "Painted"]);
    lacks(&seen, &personal);
    page.fails("pdf_save", json!({}), "blocked_by_policy").await;
}

#[tokio::test]
async fn with_no_ocr_a_policy_that_redacts_pixels_gives_no_screenshot() {
    let shell = cloche_browser::find_chromium(Some(SHELL.as_ref())).unwrap();
    let policy = tempfile::NamedTempFile::new().unwrap();
    let head = "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {name: default}";
    std::fs::write(&policy, format!("{head}\nspec: {{redaction: {{screenshots: true}}}}")).unwrap();
    let args = ["--chromium", shell.to_str().unwrap(), "--policy", policy.path().to_str().unwrap()];
    let gateway = Gateway::start_with(&args, &[("PATH", "/nowhere")]);
    let session = gateway.open(json!({})).await;
    let refusal =
        gateway.fails(&session, "browser_take_screenshot", json!({}), "unavailable").await;
    holds(&refusal, &["Tesseract is not on PATH"]);
}
