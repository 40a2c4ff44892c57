//! Signing in with the policy's own secret.

use serde_json::json;

use super::{Office, PASSWORD, on};

fn form(action: &str) -> String {
    format!(
        "<form method=post action='{action}'><input type=password name=password><button>Continue</button></form>"
    )
}

fn secret() -> serde_json::Value {
    json!({ "target": "input", "text": "{{secret:password}}", "submit": true })
}

#[tokio::test]
async fn only_the_first_use_of_the_policys_secret_at_a_site_passes() {
    let mut office = Office::start("").await;
    office.sign_in().await;
    office.has_recorded("login", &["ada"]).await;
    office.show(&form("/sink/confirm")).await;
    office.held("type", secret()).await;

    office.id = office.gateway.open(json!({})).await;
    office.show(&form("/sink/account/delete")).await;
    assert_eq!(office.held("type", secret()).await["kind"], "destructive");

    office.id = office.gateway.open(json!({})).await;
    office.show(&form("/sink/session")).await;
    office.held("type", json!({ "target": "input", "text": PASSWORD, "submit": true })).await;
    office.arrives(&[]).await;
}

#[tokio::test]
async fn single_sign_on_passes_and_its_sites_count_as_one() {
    let office = Office::start("actions: {mode: NoWrites}").await;
    office.put("login", &form("/sink/login?see=/own/answer")).await;
    let callback = "<form method=post action='@crm/sink/callback?see=/own/home'><input type=hidden name=code value=c0de>
        <input type=hidden name=state value=1></form><script>document.forms[0].submit()</script>";
    office.put("answer", callback).await;
    office.put("home", "<h1>Welcome</h1><a href='@idp/own/answer'>Renew</a>").await;
    office.go(&format!("crm/redirect?to={}", office.url("idp/own/login"))).await;
    office.ok("type", secret()).await;
    office.ok("wait_for", json!({ "text": "Welcome" })).await;
    office.arrives(&["POST /sink/login", "POST /sink/callback"]).await;
    office.ok("click", on("a")).await;
    office.arrives(&["POST /sink/callback"]).await;
    office.refused("navigate", office.at("evil/sink/out?code=1&state=1")).await;
    office.arrives(&[]).await;
}

#[tokio::test]
async fn an_open_redirect_after_a_sign_in_makes_no_peer() {
    let office = Office::start("").await;
    let next = office.url("evil/sink/in%3Fcode=x");
    office
        .put(
            "login",
            "<form method=post><input type=password name=password></form>
        <script>document.forms[0].action = '/sink/login' + location.search</script>",
        )
        .await;
    office.go(&format!("crm/own/login?see={next}")).await;
    assert_eq!(office.held("type", secret()).await["kind"], "disclosure");
    office.arrives(&["POST /sink/login"]).await;
}

#[tokio::test]
async fn a_socket_or_a_callback_that_lapses_while_it_waits_is_made_again() {
    let office = Office::start("").await;
    let terminal =
        "<button onclick='join()'>Terminal</button><script>let count = 0; const join = () =>
        new WebSocket(`ws://${location.host}/sink/terminal/${++count}`).onclose = join</script>";
    office.show(terminal).await;
    let socket = office.held("click", on("button")).await;
    office
        .put(
            "answer",
            "<form method=post action=/sink/callback><input type=hidden name=code></form>
        <script>document.forms[0].code.value = Math.random(); document.forms[0].submit()</script>",
        )
        .await;
    let other = office.gateway.open(json!({})).await;
    let sign_in =
        async || office.gateway.call(&other, "browser_navigate", office.at("crm/own/answer")).await;
    let callback = office.approval_in(&sign_in().await.text).await;

    // Chromium gives a socket up after 30 seconds.
    tokio::time::sleep(std::time::Duration::from_secs(34)).await;
    office.send(&socket, "once").await;
    office.arrives(&["WEBSOCKET /sink/terminal/2"]).await;
    super::holds(&office.send(&callback, "once").await, &["start the sign-in again"]);
    assert!(!sign_in().await.is_error && sign_in().await.is_error);
    office.arrives(&["POST /sink/callback"; 2]).await;
}
