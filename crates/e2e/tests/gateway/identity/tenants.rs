//! Three tenants on one gateway. The first has something of everything.

use cloche_testkit::{Gateway, Site};
use serde_json::{Value, json};
use tempfile::TempPath;

use super::{file, ok, policies, request};
use crate::agents::model::Model;
use crate::jobs::with_model;

/// Each token is also its holder's name.
const TOKENS: &str = "agent name=agent role=agent namespaces=a policies=shop
    operator name=operator role=operator namespaces=a policies=shop
    admin name=admin role=admin namespaces=a
    other-namespace name=other-namespace role=admin namespaces=b
    other-policy name=other-policy role=admin namespaces=a policies=docs
    root name=root role=admin";

/// In the session's name, address and page, its file, and its held request.
pub const MARK: &str = "marmalade";
pub const CHECKOUT: &str = "<body style='font: 28px sans-serif; padding: 40px'>
    <h2>Your basket</h2><p>12 jars of marmalade: 84.00</p>
    <form method=post action=/sink/pay>
    <input type=hidden name=item value='marmalade'><input type=hidden name=amount value=84.00>
    <label>Card number <input name=card_number value=4242424242424242></label>
    <button id=next>Next</button></form>";

pub struct Tenants {
    pub site: Site,
    pub gateway: Gateway,
    _tokens: TempPath,
}

impl Tenants {
    pub fn start() -> Self {
        Self::on(Gateway::start)
    }

    pub fn with_model(model: &Model) -> Self {
        Self::on(|flags| with_model(model, |variables| Gateway::start_with(flags, variables)))
    }

    pub fn on(start: impl FnOnce(&[&str]) -> Gateway) -> Self {
        let site = Site::start();
        let spec = format!(
            "{{egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}, approvals: {{hosts: true}}, \
             authProfiles: [NAME-*], proxyPersonas: [NAME-*], \
             actions: {{grants: [Evaluate, Uploads, Downloads, Storage]}}}}",
            site.port
        );
        let (policies, tokens) = (policies(&["a/shop", "a/docs", "b/shop"], &spec), file(TOKENS));
        let files = [policies.to_str().unwrap(), tokens.to_str().unwrap()];
        let more = ["--tool-profile=full", "--rate-limit=0"];
        let gateway = start(&["--policy", files[0], "--token-file", files[1], more[0], more[1]]);
        Self { site, gateway, _tokens: tokens }
    }

    /// The agent opens a session on a page with this body. Gives the session's id.
    pub async fn open(&self, page: &str) -> String {
        let url = self.site.put(MARK, page).await;
        let new = json!({ "name": MARK, "start_url": url, "trace": true });
        ok(&self.gateway, "agent", "POST /sessions", new).await["id"].as_str().unwrap().to_owned()
    }

    /// The agent clicks `#next`. Gives the id of the approval that this needs.
    pub async fn hold(&self, session: &str) -> String {
        let click =
            request(&self.gateway, "agent", &format!("POST /sessions/{session}/actions/click"));
        let held = click.json(&json!({ "selector": "#next" })).send().await.unwrap();
        let held: Value = held.json().await.unwrap();
        held["approval"]["id"].as_str().unwrap_or_else(|| panic!("{held}")).to_owned()
    }

    /// The writes that the site's server has seen.
    pub async fn received(&self) -> Value {
        self.site.outcomes().await["events"]["sink"].take()
    }
}
