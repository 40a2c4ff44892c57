//! A person watches a session, takes it over, and keeps its login.

use cloche_testkit::{Gateway, Site};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::super::tenants::{MARK, Tenants};
use super::super::{file, ok, send, status};
use super::person;

const CONTROLS: &str = include_str!("../../../../../../tests/dashboard/controls.html");
const HOSTILE: &str = r#"<form method=post action=/sink/note><button id=next>Send</button></form>
    <button id=noise>Noise</button><button id=alert>Alert</button><script>
    const markup = '<img src=x onerror=alert(1)>';
    document.title = 'title ' + markup;
    $('alert').onclick = () => alert(`dialog ${markup} \u202e`);
    $('noise').onclick = () => {
        console.error('console ' + markup);
        fetch(`http://localhost:${location.port}/sink/beacon`).catch(() => say('Blocked'));
    };</script>"#;

#[tokio::test]
async fn a_login_by_hand_with_a_password_and_a_code_outlasts_the_gateway_as_a_profile() {
    let site = Site::start();
    let tokens = file("agent name=agent role=agent\noperator name=operator role=operator");
    let flags = ["--allow", &site.host(), "--token-file", tokens.to_str().unwrap()];
    let mut gateway = Gateway::start(&flags);
    let new = json!({ "name": "members", "start_url": site.url("/two-step") });
    let session = ok(&gateway, "agent", "POST /sessions", new).await;
    person("login", &gateway.url, &[session["id"].as_str().unwrap()]).await;
    let audit = ok(&gateway, "operator", "GET /audit/events?limit=500", Value::Null).await;
    assert!(audit.to_string().contains("takeover"), "{audit}");
    assert!(!format!("{audit}{}", gateway.log()).contains("fixture-password"));
    assert_eq!(ok(&gateway, "operator", "GET /approvals", Value::Null).await, json!([]));

    gateway.stop(Signal::TERM);
    let gateway = gateway.another(&flags, &[]);
    for (profile, title) in [(None, "Members only"), (Some("members"), "Welcome, ada")] {
        let new = json!({ "auth_profile": profile, "start_url": site.url("/members") });
        let session = ok(&gateway, "agent", "POST /sessions", new).await;
        assert_eq!(session["title"], title);
        let close = format!("DELETE /sessions/{}", session["id"].as_str().unwrap());
        ok(&gateway, "agent", &close, Value::Null).await;
    }
    assert_eq!(site.outcomes().await["events"]["member"], json!(["ada", null, "ada"]));

    person("profiles", &gateway.url, &[&site.url("")]).await;
    let members = site.outcomes().await["events"]["member"].take();
    assert_eq!(members, json!(["ada", null, "ada", "ada", "ada", "ada"]), "import, resume, fork");
}

#[tokio::test]
async fn keys_mouse_touch_dialogs_files_and_tabs_reach_the_page_through_the_live_view() {
    let tenants = Tenants::start();
    let session = tenants.open(CONTROLS).await;
    person("input", &tenants.gateway.url, &[&session, &tenants.site.url("")]).await;
    assert_eq!(tenants.site.outcomes().await["events"]["note"], json!(["Ab!你 pasted", "é👍"]));
}

#[tokio::test]
async fn a_click_and_typing_through_novnc_reach_a_session_that_was_switched_to_headed() {
    let no_screen = [("DISPLAY", ""), ("WAYLAND_DISPLAY", "")];
    let tenants = Tenants::on(|flags| Gateway::start_with(flags, &no_screen));
    let served = status(&tenants.gateway, "", "GET /ui/novnc/core/rfb.js").await;
    assert_eq!(served, 200, "this test needs Debian's novnc");
    let session = tenants.open(CONTROLS).await;
    person("desktop", &tenants.gateway.url, &[&session, &tenants.site.url("")]).await;
    assert_eq!(tenants.site.outcomes().await["events"]["note"], json!(["by vnc"]));
}

#[tokio::test]
async fn a_hostile_page_stays_text_in_the_view_the_logs_and_the_replay_of_an_ended_session() {
    let tenants = Tenants::start();
    let url = tenants.site.put(MARK, HOSTILE).await;
    person("hostile", &tenants.gateway.url, &[&url]).await;
    assert_eq!(tenants.received().await, Value::Null);
}

#[tokio::test]
async fn a_share_link_watches_with_no_sign_in_cannot_act_and_ends_when_revoked() {
    let tenants = Tenants::start();
    let session = tenants.open(CONTROLS).await;
    person("share", &tenants.gateway.url, &[&session, &tenants.site.url("")]).await;
    let events = tenants.site.outcomes().await["events"].take();
    assert_eq!([&events["pressed"], &events["double"]], [&json!([true]), &Value::Null]);
}

#[tokio::test]
async fn only_the_scripts_of_novncs_library_are_served_from_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let novnc = folder.path().join("novnc");
    for name in ["core/rfb.js", "vendor/a/b.js", "core/page.html", "app/ui.js", "../beside.js"] {
        std::fs::create_dir_all(novnc.join(name).parent().unwrap()).unwrap();
        std::fs::write(novnc.join(name), name).unwrap();
    }
    let gateway = Gateway::start_with(&[], &[("CLOCHE_NOVNC_DIR", novnc.to_str().unwrap())]);
    for name in ["core/rfb.js", "vendor/a/b.js"] {
        let response = send(&gateway, "", &format!("GET /ui/novnc/{name}")).await;
        assert_eq!(response.text().await.unwrap(), name);
    }
    for name in ["core/page.html", "app/ui.js", "core/none.js", "core/..%2f..%2fbeside.js"] {
        assert_eq!(status(&gateway, "", &format!("GET /ui/novnc/{name}")).await, 404, "{name}");
    }
}
