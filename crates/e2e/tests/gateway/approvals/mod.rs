//! Held writes, from the agent's and the approver's side. The site's server says what was sent.

mod deciding;
mod mcp;
mod never;
mod outcomes;
mod repeats;
mod showing;
mod webhook;

use cloche_testkit::{Gateway, Site};
use serde_json::{Value, json};

const PAGE: &str = r#"
    <script>
      const send = async (path) => {
        await fetch(path, { method: "POST", body: "note=plain-words&password=hunter2-secret" });
        result.textContent = "Done " + path;
      };
    </script>
    <button id=save onclick="send('/sink/save')">Save</button>
    <button id=other onclick="send('/sink/other')">Other</button>
    <button id=twice onclick="send('/sink/first').then(() => send('/sink/second'))">Both</button>
    <button id=pay onclick="send('/sink/payment')">Pay now</button>
    <input id=field aria-label=Field> <p id=result></p>"#;

/// A site whose page `/own/desk` has buttons that write.
pub async fn site() -> Site {
    let site = Site::start();
    site.put("desk", PAGE).await;
    site
}

/// The writes that the site's server has seen.
pub async fn sent(site: &Site) -> Vec<String> {
    site.recorded("sink").await
}

/// A session on that page, under Confirm unless `more` says otherwise.
pub struct Desk {
    pub gateway: Gateway,
    pub site: Site,
    pub id: String,
}

impl Desk {
    /// `more` is further fields of the policy's spec.
    pub async fn open(more: &str, args: &[&str]) -> Self {
        let site = site().await;
        let egress = format!("egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}", site.port);
        Self::on(Gateway::with_policy(&format!("{{{egress}, {more}}}"), args), site).await
    }

    pub async fn on(gateway: Gateway, site: Site) -> Self {
        let id = gateway.open(json!({ "start_url": site.url("/own/desk") })).await;
        Self { gateway, site, id }
    }

    pub async fn act(&self, action: &str, body: Value) -> (u16, Value) {
        self.gateway.rest(&format!("POST /sessions/{}/actions/{action}", self.id), body).await
    }

    /// Clicks a button whose write must be held, and gives its approval.
    pub async fn hold(&self, selector: &str) -> Value {
        let (status, answer) = self.act("click", json!({ "selector": selector })).await;
        assert_eq!(
            (status, &answer["error"]["code"]),
            (409, &json!("approval_required")),
            "{answer}"
        );
        answer["approval"].clone()
    }

    /// Approves, rejects or executes.
    pub async fn post(&self, approval: &Value, verb: &str, body: Value) -> (u16, Value) {
        let id = approval["id"].as_str().unwrap();
        self.gateway.rest(&format!("POST /approvals/{id}/{verb}"), body).await
    }

    pub async fn must(&self, approval: &Value, verb: &str) -> Value {
        let (status, answer) = self.post(approval, verb, Value::Null).await;
        assert_eq!(status, 200, "{verb}: {answer}");
        answer
    }

    pub async fn refuses(&self, approval: &Value, verb: &str, code: &str) {
        let (_, answer) = self.post(approval, verb, Value::Null).await;
        assert_eq!(answer["error"]["code"], code, "{verb}: {answer}");
    }

    pub async fn status(&self, approval: &Value) -> Value {
        let path = format!("/approvals/{}", approval["id"].as_str().unwrap());
        crate::get(&self.gateway, &path).await["status"].clone()
    }

    /// Sends one approved write. Whatever else was going to leave has had its chance by then.
    pub async fn assert_nothing_else_was_sent(&self) {
        let approval = self.hold("#other").await;
        self.must(&approval, "approve").await;
        self.must(&approval, "execute").await;
        assert_eq!(sent(&self.site).await, ["POST /sink/other"]);
    }
}
