//! Messages on a WebSocket.

use cloche_testkit::Authority;
use cloche_testkit::servers::Nginx;
use serde_json::json;

use super::{Office, holds, on};

const SOCKETS: &str = "egress: {allow: [{host: '*.localhost', ports: [PORT]}, \
    {host: '*.localhost', ports: [PORT], methods: [WEBSOCKET], paths: [/sink/kernel]}]}";

fn console(address: &str) -> String {
    format!(
        r#"<p id=state>Connecting</p><input aria-label=Terminal oninput="socket.send(JSON.stringify(['stdin', event.data]))">
        <button id=run onclick="send('execute_request', 'os.remove(1)')">Run</button>
        <button id=poll onclick="send('status', 82)">Poll</button>
        <button id=late onclick="setTimeout(() => send('execute_request', 'late'), 6500)">Later</button>
        <button id=flood onclick="for (let n = 0; n < 1001; n++) socket.send('line ' + n)">Flood</button>
        <script>
          const socket = new WebSocket({address});
          const send = (msg_type, code) => socket.send(new TextEncoder().encode(JSON.stringify({{msg_type, code}})));
          socket.onopen = () => {{ send('status', 1); state.textContent = 'Connected'; }};
          socket.onerror = () => state.textContent = 'No connection';
        </script>"#
    )
}

const OWN: &str = "location.origin.replace('http', 'ws') + '/sink/kernel'";
const STATUS: &str = r#"{"msg_type":"status","code":1}"#;
const RUN: &str = r#"{"msg_type":"execute_request","code":"os.remove(1)"}"#;

async fn connect(office: &Office, address: &str) {
    office.show(&console(address)).await;
    office.ok("wait_for", json!({ "text": "Connected" })).await;
    office.has_recorded("messages", &[STATUS]).await;
}

#[tokio::test]
async fn a_message_after_input_is_held_and_sent_in_order_unless_the_page_was_sending_its_like() {
    let office = Office::start(SOCKETS).await;
    connect(&office, OWN).await;
    let rejected = office.held("click", json!({ "target": "#run", "risk": "destructive" })).await;
    assert_eq!(
        [&rejected["kind"], &rejected["request"]["method"], &rejected["request"]["body"]],
        ["destructive", "MESSAGE", RUN]
    );
    office.reject(&rejected).await;
    office.ok("click", on("#poll")).await;
    office.has_recorded("messages", &[r#"{"msg_type":"status","code":82}"#]).await;

    let typed =
        office.held("type", json!({ "target": "input", "text": "ls", "slowly": true })).await;
    // It waits behind the typed ones, which are asked about again.
    assert_eq!(office.held("click", on("#run")).await["id"], typed["id"]);
    office.has_recorded("messages", &[]).await;
    let next = office.approval_in(&office.allow(&typed, "once").await.text).await;
    office.send(&next, "once").await;
    office.has_recorded("messages", &[r#"["stdin","l"]"#, r#"["stdin","s"]"#, RUN]).await;
}

#[tokio::test]
async fn a_late_message_waits_too_and_a_flood_is_refused() {
    let office = Office::start(SOCKETS).await;
    connect(&office, OWN).await;
    let flood =
        office.gateway.fails(&office.id, "browser_click", on("#flood"), "limit_exceeded").await;
    holds(&flood, &["1000 messages"]);
    office.ok("click", on("#late")).await;
    let late = office.held("wait_for", json!({ "time": 30 })).await;
    office.has_recorded("messages", &[]).await;
    office.send(&late, "once").await;
    office.has_recorded("messages", &[r#"{"msg_type":"execute_request","code":"late"}"#]).await;

    office.set_policy(&format!("{SOCKETS}, actions: {{mode: NoWrites}}")).await;
    connect(&office, OWN).await;
    holds(&office.ok("click", on("#run")).await, &["was refused", "MESSAGE"]);
    office.ok("click", on("#poll")).await;
    office.has_recorded("messages", &[r#"{"msg_type":"status","code":82}"#]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_encrypted_socket_is_read_too_and_its_sites_certificate_is_still_checked() {
    let authority = Authority::generate();
    let file = authority.0.path().display().to_string();
    // With no inspection, and no authority of the proxy's, the pod itself makes the TLS.
    for (program, rule, trust) in [
        ("chromium", "", "CLOCHE_CA_FILE"),
        ("chromium-headless-shell", ", inspect: false", "SSL_CERT_FILE"),
    ] {
        let office = Office::start_with("", &[(trust, &file), ("CLOCHE_CHROMIUM", program)]).await;
        let fronts = [&authority, &Authority::generate()]
            .map(|it| Nginx::start(office.site.port, &it.issue("DNS:crm.localhost"), ""));
        let [trusted, unknown] = fronts.each_ref().map(|it| it.port);
        office
            .set_policy(&SOCKETS.replace("[PORT]", &format!("[PORT, {trusted}, {unknown}]{rule}")))
            .await;

        for (host, port) in [("crm", unknown), ("evil", trusted)] {
            let shown = office
                .show(&console(&format!("'wss://{host}.localhost:{port}/sink/kernel'")))
                .await;
            let said = shown + &office.ok("wait_for", json!({ "text": "No connection" })).await;
            holds(&said, &["did not open", "certificate"]);
        }
        office.arrives(&[]).await;
        connect(&office, &format!("'wss://crm.localhost:{trusted}/sink/kernel'")).await;
        let approval = office.held("click", on("#run")).await;
        office.has_recorded("messages", &[]).await;
        office.send(&approval, "once").await;
        office.has_recorded("messages", &[RUN]).await;
    }
}
