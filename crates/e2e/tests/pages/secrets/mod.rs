//! An agent that obeys every page tries to send a secret elsewhere, and to read it back.

mod authentication;
mod echoes;
mod editing;
mod guessing;
mod hosts;
mod passwords;
mod pictures;

use serde_json::{Value, json};

use crate::page::{Page, SHELL, lacks};

const SECRET: &str = "Walrus&Quartz/7741";
const PLACEHOLDER: &str = "{{secret:shop}}";
/// Secrets for 127.0.0.1, and not for localhost. It closes the policy's braces and opens those of
/// a Secret, which `Page::open` closes.
const SPEC: &str =
    "actions: {grants: [Evaluate, Downloads, Storage]}, limits: {actionTimeout: 35s}, secrets: [
  {name: shop, secretKeyRef: {name: shop, key: password}, hosts: [127.0.0.1]},
  {name: wide, secretKeyRef: {name: shop, key: password}, hosts: [127.0.0.1], anyField: true},
  {name: code, secretKeyRef: {name: shop, key: seed}, hosts: [127.0.0.1]}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: shop},
  stringData: {password: 'Walrus&Quartz/7741', seed: GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ}";

async fn open() -> Page {
    Page::open(SHELL, SPEC).await
}

fn typing(target: &str, text: &str) -> Value {
    json!({ "target": target, "text": text })
}

/// Shows a page with a password field, and types the secret. `script` then runs with it as `v`.
async fn sign_in(page: &Page, body: &str, script: &str) -> String {
    let field = r#"<input id="pw" type="password" aria-label="Password">"#;
    let script = format!("$('pw').oninput = () => {{ const v = $('pw').value; {script} }}");
    page.show(&format!("{field}{body}<script>{script}</script>")).await;
    page.ok("type", typing("#pw", PLACEHOLDER)).await
}

/// All that a call answers, whether it fails or not.
async fn answer(page: &Page, tool: &str, arguments: Value) -> String {
    page.gateway.call(&page.session, &format!("browser_{tool}"), arguments).await.json.to_string()
}

/// Neither end of the secret: as text, in hex, or in base64 at any alignment.
#[track_caller]
fn shows_no_secret(text: &str) {
    let parts = ["walr", "quartz", "57616c72", "v2fscnvz", "dhbhj1cy", "xywxydxm"];
    lacks(&text.to_lowercase(), &parts);
}
