//! Secrets, passwords and saved logins stay out of captures and of scripts' text.

use serde_json::{Value, json};

use super::{capture, script_number, start, stop};
use crate::page::{Page, SHELL, holds, lacks};

const SECRET: &str = "Walrus-Quartz-7741";
/// Closes the policy's braces and opens those of a Secret, which `Page::open` closes.
const SPEC: &str = "actions: {grants: [Diagnostics]}, limits: {actionTimeout: 35s},
  authProfiles: [shop], secrets: [{name: shop, secretKeyRef: {name: shop, key: password}, hosts: [127.0.0.1]}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {password: Walrus-Quartz-7741}";
/// Puts what is typed into a mark, a request, a script's text and a script's address.
const CARELESS: &str = r#"<input id="pw" type="password"><script>
document.cookie = 'visit=1';
$('pw').oninput = () => {
  const typed = $('pw').value;
  if (typed.length < 18) return;
  performance.mark(`typed ${typed}`);
  fetch(`/sink/check?word=${typed}&api_key=other-credential`);
  (0, eval)(`window.remind = () => 'it is ${typed}, ada@example.com';\n//# sourceURL=http://shop.test/${typed}.js`);
};
</script>"#;

async fn enter(page: &Page, text: &str) {
    page.ok("type", json!({ "target": "#pw", "text": text })).await;
}

async fn reopen(page: &mut Page, settings: Value) {
    page.rest("DELETE", "", Value::Null).await;
    page.session = page.gateway.open(settings).await;
    page.show(CARELESS).await;
}

async fn is_refused(page: &Page, tool: &str, arguments: Value, words: &str) {
    holds(&page.fails(tool, arguments, "blocked_by_policy").await, &[words]);
}

#[tokio::test]
async fn no_capture_or_script_shows_a_secret_a_password_or_a_saved_login() {
    let mut page = Page::open(SHELL, SPEC).await;
    page.show(CARELESS).await;
    page.rest("POST", "/auth-profiles", json!({ "profile_name": "shop" })).await;
    enter(&page, "{{secret:shop}}").await;
    is_refused(&page, "heap_snapshot", json!({}), "has used a secret").await;
    for tool in ["cpu_profile", "performance_trace", "coverage"] {
        is_refused(&page, tool, json!({ "action": "start" }), "has used a secret").await;
    }
    let list = page.ok("list_scripts", json!({})).await;
    let script = script_number(&list, "shop.test/[hidden].js");
    let source = page.ok("read_script", json!({ "script": script })).await;
    holds(&source, &["it is [hidden], [hidden]"]);
    for (guess, matches) in
        [("it is W", "0 matches"), ("Quartz", "0 matches"), ("it is [", "1 matches")]
    {
        holds(&page.ok("search_scripts", json!({ "text": guess })).await, &[matches]);
    }
    lacks(&(list + &source), &["Walrus", "Quartz"]);

    reopen(&mut page, json!({ "auth_profile": "shop" })).await;
    is_refused(&page, "heap_snapshot", json!({}), "also grants Storage").await;
    let recorders = ["performance_trace", "cpu_profile", "coverage"];
    for tool in recorders {
        start(&page, tool).await;
    }
    let secret = json!({ "target": "#pw", "text": "{{secret:shop}}" });
    is_refused(&page, "type", secret, "could be listening").await;
    // The agent knows this one, so it may be typed while the recordings run.
    enter(&page, SECRET).await;
    let mut all = String::new();
    for tool in recorders {
        let summary = stop(&page, tool).await;
        all += &format!("{summary}{}", capture(&page, &summary).await);
    }
    holds(&all, &["typed [hidden]", "word=[hidden]&api_key=[hidden]", "shop.test/[hidden].js"]);
    lacks(&all, &["Walrus", "other-credential", "--proxy-server"]);
    is_refused(&page, "heap_snapshot", json!({}), "a password that was typed").await;
}
