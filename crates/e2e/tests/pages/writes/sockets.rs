//! WebSockets, which take another way out than other requests.

use cloche_policy::Kind;
use cloche_testkit::eventually;
use serde_json::json;

use super::rig::{Rig, held};
use crate::page::holds;
use crate::responses::{Expect, texts};

const OPEN: &str = "<script>const open = path => new Promise(done => {
    window.socket = new WebSocket(location.origin.replace('http', 'ws') + '/sink/' + path);
    socket.onopen = socket.onerror = event => done(say(path + ' ' + event.type));
})</script>";

on_both_programs! {
    async fn a_socket_opens_only_on_a_listed_path_and_closes_when_the_policy_narrows(program) {
        let allow = json!([{}, { "methods": ["WEBSOCKET"], "paths": ["/sink/feed"] }]);
        let rig = Rig::start(program, json!({ "actions": { "mode": "ReadOnly" }, "allow": allow })).await;
        // A listed socket is made and closed at once, to lend its turn to one that is not listed.
        // The last one may be refused for standing beside them, and tries again.
        rig.open(&format!("{OPEN}<script>(async () => {{
            for (let n = 0; n < 3; n++) {{ open('feed'); socket.close(); await open('chat'); }}
            do await open('feed/live'); while (socket.readyState !== WebSocket.OPEN);
        }})()</script>")).await.done();
        rig.run("waitFor", json!({ "text": "feed/live open", "timeout": 50 })).await.done();
        rig.arrives(&["WEBSOCKET /sink/feed/live"]).await;
        rig.set_policy(json!({ "actions": { "mode": "ReadOnly" } })).await;
        eventually("the socket closed", async || rig.recorded("closed").await == ["/sink/feed/live"]).await;
    }

    async fn a_socket_is_held_like_any_other_write(program) {
        let rig = Rig::start(program, json!({})).await;
        let page = format!("{OPEN}<script>const join = open; open('load')</script><button onclick=\"join('chat')\">Join</button>");
        holds(&texts(rig.open(&page).await.done().notices).concat(), &["WEBSOCKET", "/sink/load", "was dropped"]);
        rig.run("waitFor", json!({ "text": "load error", "timeout": 50 })).await.done();
        rig.reject(&held(rig.click("button").await)).await;
        rig.run("waitFor", json!({ "text": "chat error", "timeout": 50 })).await.done();
        let hold = held(rig.click("button").await);
        assert_eq!(hold.request.method, "WEBSOCKET");
        rig.arrives(&[]).await;
        rig.send(&hold).await.done();
        rig.arrives(&["WEBSOCKET /sink/chat"]).await;
        rig.send(&held(rig.labelled(Some(Kind::Write), "reload", json!({})).await)).await.done();
        rig.arrives(&["WEBSOCKET /sink/load"]).await;
    }
}
