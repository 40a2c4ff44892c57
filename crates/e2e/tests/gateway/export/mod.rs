//! Exported scripts, run on the real Playwright.

use std::path::{Path, PathBuf};

use cloche_testkit::{DEADLINE, Gateway, repository};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::get;
use crate::sites::witness::{PASSWORD, SEED, Witness};

const NOTE: &str = "\"\"\" ` ${1} \\u0041 */ @@ é 🙂\nprint(1)";
const PIN: &str = "pin-77310";
const TYPED_PASSWORD: &str = "typed-password-88";

fn gateway(site: &Witness, folder: &Path) -> Gateway {
    let port = site.port();
    let documents = format!(
        "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {{name: default}}\nspec:\n  \
         egress: {{allow: [{{host: 127.0.0.1, ports: [{port}]}}, {{host: localhost, ports: [{port}]}}], \
         flows: [{{from: 127.0.0.1, to: localhost}}]}}\n  \
         actions: {{grants: [Uploads, Storage]}}\n  \
         secrets: [{{name: shop, secretKeyRef: {{name: shop, key: it}}, hosts: [127.0.0.1]}}]\n\
         ---\napiVersion: v1\nkind: Secret\nmetadata: {{name: shop}}\nstringData: {{it: {PASSWORD}}}\n"
    );
    let file = folder.join("policy.yaml");
    std::fs::write(&file, documents).unwrap();
    Gateway::start(&["--policy", file.to_str().unwrap()])
}

/// Decides on the newest approval, and on each that follows from it.
async fn decide(gateway: &Gateway, verdict: &str) {
    while let Some(id) = get(gateway, "/approvals?status=pending").await[0]["id"].as_str() {
        gateway.rest(&format!("POST /approvals/{id}/{verdict}"), json!({})).await;
        gateway.rest(&format!("POST /approvals/{id}/execute"), json!({})).await;
    }
}

async fn work(gateway: &Gateway, id: &str) {
    let ok =
        async |tool: &str, arguments| gateway.ok(id, &format!("browser_{tool}"), arguments).await;
    let click = |target: &str| json!({ "tool": "click", "arguments": { "target": target } });
    let field =
        |name: &str, value: &str| json!({ "target": format!("[name={name}]"), "value": value });
    let fields = [
        field("note", NOTE),
        field("password", TYPED_PASSWORD),
        field("secret", "{{secret:shop}}"),
        field("gift", "true"),
        field("size", "Large"),
    ];
    ok("fill_form", json!({ "fields": fields })).await;
    ok("type", json!({ "target": "[name=pin]", "text": PIN, "sensitive": true })).await;
    let steps = ["#jam", "#plain div", "#inner", ".shut", "#choose"].map(click);
    ok("stage_file", json!({ "name": "list.txt", "text": "eggs" })).await;
    ok("batch", json!({ "steps": steps })).await;
    ok("file_upload", json!({ "paths": ["list.txt"] })).await;
    ok("click", json!({ "target": "#ask" })).await;
    ok("handle_dialog", json!({ "accept": true, "promptText": "ada" })).await;

    gateway.fails(id, "browser_click", json!({ "target": "e9999" }), "stale_ref").await;
    ok("click", json!({ "target": "#erase" })).await;
    gateway
        .fails(id, "browser_handle_dialog", json!({ "accept": true }), "approval_required")
        .await;
    decide(gateway, "reject").await;
    ok("type", json!({ "target": "[name=otp]", "text": "{{totp:session}}" })).await;
    gateway
        .fails(id, "browser_click", json!({ "target": "form button" }), "approval_required")
        .await;
    decide(gateway, "approve").await;
    ok("set_cookies", json!({ "cookies": [{ "name": "a", "value": "cookie-value" }] })).await;

    ok("click", json!({ "target": "#away" })).await;
    ok("tabs", json!({ "action": "select", "index": 1 })).await;
    ok("click", json!({ "target": "#other" })).await;
    assert_eq!(gateway.rest(&format!("POST /sessions/{id}/suspend"), json!({})).await.0, 200);
    ok("tabs", json!({ "action": "close", "index": 1 })).await;
    ok("wait_for", json!({ "text": "Jam" })).await;
    ok("press_key", json!({ "target": "#jam", "key": "return" })).await;
}

async fn run(command: &mut Command) {
    let output = tokio::time::timeout(DEADLINE, command.kill_on_drop(true).output()).await;
    let output = output.unwrap().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}

#[tokio::test(flavor = "multi_thread")]
async fn both_scripts_of_an_ended_session_do_at_the_server_what_it_did_and_hold_no_secret() {
    let site = Witness::start(include_str!("page.html").to_owned()).await;
    let folder = tempfile::tempdir().unwrap();
    let gateway = gateway(&site, folder.path());
    let id = gateway.open(json!({ "start_url": site.url, "totp_secret": SEED })).await;
    work(&gateway, &id).await;
    let events = site.take(10).await;
    let names = Vec::from_iter(events.iter().filter_map(|event| event.split(' ').next()));
    assert_eq!(
        names.join(" "),
        "jam nameless inner closed file-eggs prompt-ada form code other jam"
    );
    assert!(events[6].contains(PASSWORD) && events[7] == "code CODE", "{events:?}");

    let path = format!("/sessions/{id}/export-script");
    let request = gateway.request(reqwest::Method::GET, &path).header("accept", "application/json");
    let live: Value = request.send().await.unwrap().json().await.unwrap();
    gateway.rest(&format!("DELETE /sessions/{id}"), Value::Null).await;
    let replica =
        gateway.another(&["--policy", folder.path().join("policy.yaml").to_str().unwrap()], &[]);
    let text = async |query: &str| {
        let request = replica.request(reqwest::Method::GET, &format!("{path}{query}"));
        request.send().await.unwrap().text().await.unwrap()
    };
    let (python, typescript) = (text("").await, text("?language=typescript").await);
    assert_eq!(live["script"], python);
    for line in [
        r#"page.get_by_role("button", name="Add", exact=True).nth(1).click()"#,
        r#".content_frame.get_by_role("button", name="Add", exact=True).click()"#,
        r#"# Not exported: "cookies that were set""#,
    ] {
        assert!(python.contains(line), "{line} is not in\n{python}");
    }
    for absent in [PASSWORD, SEED, PIN, TYPED_PASSWORD, "cookie-value", "Erase"] {
        assert!(
            !python.contains(absent) && !typescript.contains(absent),
            "{absent} is in\n{python}"
        );
    }

    let file = |name: &str, content: &str| {
        std::fs::write(folder.path().join(name), content).unwrap();
        folder.path().join(name)
    };
    file("list.txt", "eggs");
    let modules = repository().join("node_modules");
    std::os::unix::fs::symlink(&modules, folder.path().join("node_modules")).unwrap();
    let mut compile = Command::new(modules.join(".bin/tsc"));
    compile.args(["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"]);
    run(compile.arg(file("script.ts", &typescript)).current_dir(&folder)).await;
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../python/bin/python");
    let runs = [(venv, file("script.py", &python)), (PathBuf::from("node"), "script.js".into())];
    for (program, script) in runs {
        let mut command = Command::new(&program);
        command.arg(script).current_dir(&folder).env("UPLOADS_DIR", folder.path());
        command.env("CHROMIUM_PATH", which::which("chromium-headless-shell").unwrap());
        command.envs([("SECRET_SHOP", PASSWORD), ("TOTP_SESSION", SEED)]);
        run(command.envs([("TYPED_1", TYPED_PASSWORD), ("TYPED_2", PIN)])).await;
        assert_eq!(site.take(events.len()).await, events, "{program:?}");
    }
}
