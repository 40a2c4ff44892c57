use cloche_store::Event;
use cloche_testkit::{Gateway, Site, eventually};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Folder, Ran};

/// Signs in at one name, and then reads a page at another.
async fn task(gateway: &Gateway, site: &Site) -> String {
    let at = |host, path| json!({"url": format!("http://{host}.localhost:{}{path}", site.port)});
    let id = gateway.open(json!({})).await;
    gateway.ok(&id, "browser_navigate", at("shop", "/login")).await;
    gateway.ok(&id, "browser_type", json!({"target": "[name=user]", "text": "ada"})).await;
    let password =
        json!({"target": "[name=password]", "text": "fixture-password-7391", "submit": true});
    gateway.ok(&id, "browser_type", password).await;
    gateway.ok(&id, "browser_navigate", at("docs", "/status?code=200")).await;
    id
}

#[tokio::test]
async fn the_policy_suggested_by_a_run_in_audit_replays_it_and_refuses_another_host() {
    let (site, folder) = (Site::start(), Folder::with(&[]));
    // The range stands in for the internet, which tests do not reach.
    let spec =
        "{egress: {mode: Audit, privateRanges: [127.0.0.0/8, '::1/128']}, actions: {mode: Allow}}";
    let mut audited = Gateway::with_policy(spec, &[]);
    task(&audited, &site).await;
    let from_gateway = format!("policy suggest --url {}", audited.url);
    let recorded = async || folder.run(&from_gateway).stdout.contains("docs.localhost");
    eventually("the run was recorded", recorded).await;
    let remote = folder.run(&from_gateway).stdout;
    audited.stop(Signal::TERM);
    let Ran { code, stdout, stderr } =
        folder.run(&format!("policy suggest --data-dir {}", audited.data_dir().display()));
    assert_eq!((code, &stdout), (0, &remote), "{stderr}");
    assert!(stdout.contains("paths: [\"/login\"]") && !stdout.contains("Audit"), "{stdout}");

    std::fs::write(folder.path("suggested.yaml"), stdout).unwrap();
    let held = Gateway::start(&["--policy", &folder.path("suggested.yaml")]);
    let id = task(&held, &site).await;
    assert_eq!(site.outcomes().await["events"]["login"], json!(["ada", "ada"]));
    let other = json!({"url": format!("http://other.localhost:{}/account", site.port)});
    held.fails(&id, "browser_navigate", other, "blocked_by_policy").await;
    assert_eq!(site.outcomes().await["events"]["secrets"], Value::Null);
}

#[test]
fn an_export_is_filtered_by_policy_session_and_time_and_its_text_stays_text() {
    let event = |policy: &str, session: &str, day: u8, status: &str, target: &str| {
        let mut event = Event::new("egress", status);
        event.timestamp = format!("2026-01-0{day}T00:00:00Z").parse().unwrap();
        (event.namespace, event.policy) = (Some("default".into()), Some(policy.into()));
        (event.session_id, event.action) = (Some(session.into()), Some(target.into()));
        format!("{}\n", json!(event))
    };
    let export = [
        event("shop", "a", 1, "unlisted", "one.test:443"),
        event("shop", "b", 3, "unlisted", "null:443"),
        event("shop", "b", 3, "blocked", "refused.test:443"),
        event("shop", "b", 3, "unlisted", "x\"\n      - host: \"*:443"),
        event("news", "c", 5, "allowed", "news.test:443"),
    ];
    let folder = Folder::with(&[("audit.jsonl", &export.concat())]);
    for (filter, hosts) in [
        ("", &["null", "one.test"][..]),
        (" --name news", &["news.test"]),
        (" --session a", &["one.test"]),
        (" --since 2026-01-02T00:00:00Z", &["null"]),
        (" --until 2026-01-02T00:00:00Z", &["one.test"]),
    ] {
        let Ran { stdout, stderr, .. } =
            folder.run(&format!("policy suggest --from audit.jsonl{filter}"));
        let file = cloche_api::read_policy_file("stdout", stdout.as_bytes()).expect(&stderr);
        let rules = &file.policies[0].spec.egress.allow;
        assert_eq!(
            rules.iter().map(|it| it.host.to_string()).collect::<Vec<_>>(),
            hosts,
            "{filter}"
        );
    }
    let Ran { code, stdout, stderr } = folder.run("policy suggest --from audit.jsonl --session z");
    assert!(code == 1 && stdout.is_empty() && stderr.contains("--egress audit"), "{stderr}");
}

#[test]
fn a_write_counts_by_what_allowed_it_and_one_from_an_earlier_release_stops_the_suggestion() {
    let suggest = |allowed_by: Value| {
        let event = |kind, status, action: &str| Event {
            action: Some(action.into()),
            ..Event::new(kind, status).in_session("default", "shop", "a")
        };
        let details = json!({"url": "https://shop.test/cart", "reason": "it was approved", "allowed_by": allowed_by});
        let write = Event { details, ..event("write", "sent", "POST") };
        let click =
            Event { details: json!({"effect": "acts"}), ..event("call", "ok", "browser_click") };
        let events = [event("egress", "allowed", "shop.test:443"), click, write];
        let export = events.map(|event| format!("{}\r\n", json!(event))).concat();
        // As PowerShell saves it.
        let utf16 =
            Vec::from_iter(format!("\u{feff}{export}").encode_utf16().flat_map(u16::to_le_bytes));
        let folder = Folder::with(&[]);
        std::fs::write(folder.path("audit.jsonl"), utf16).unwrap();
        folder.run("policy suggest --from audit.jsonl")
    };
    for (allowed_by, expected) in
        [("approval", "mode: Confirm"), ("rule", "\"POST\""), ("mode", "mode: NoWrites")]
    {
        let Ran { stdout, stderr, .. } = suggest(allowed_by.into());
        assert!(stdout.contains(expected), "{allowed_by}: {stdout}{stderr}");
    }
    let Ran { code, stdout, stderr } = suggest(Value::Null);
    assert!(code == 2 && stdout.is_empty() && stderr.contains("an earlier release"), "{stderr}");
}

#[test]
fn the_flags_give_audit_mode_and_the_start_says_what_the_modes_mean() {
    let log = Gateway::start(&["--egress", "audit"]).log();
    for words in
        ["every public host", "cloche policy suggest", "in your MCP client", "--actions allow"]
    {
        assert!(log.contains(words), "{words}: {log}");
    }
}
