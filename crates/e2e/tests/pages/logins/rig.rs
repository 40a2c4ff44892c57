//! A browser with a setup of the test's choice.

use cloche_policy::Policy;

use cloche_protocol::link::Link;
use cloche_protocol::saved::SavedState;
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Command, Extras, Report, Response};
use cloche_testkit::DEADLINE;
use serde_json::{Value, json};

use super::site::Site;
use crate::bare_browser::BareBrowser;
use crate::responses::{Expect, texts};

pub const SHOP: &str = "127.0.0.1";
pub const OTHER: &str = "localhost";
pub const SECRET: &str = "Tr0ub4dor-horse";

pub struct Rig {
    pub site: Site,
    link: Link,
    pub browser: BareBrowser,
}

impl Rig {
    /// `options` is a `Setup`, which may also have `hosts` and `startUrl`.
    pub async fn start(program: &str, site: &Site, options: Value) -> Self {
        let browser = BareBrowser::start(program, None).await;
        let hosts = options.get("hosts").cloned().unwrap_or(json!([SHOP, OTHER]));
        let rule = |host| json!({ "host": host, "ports": [site.port] });
        let rules: Vec<_> = hosts.as_array().unwrap().iter().map(rule).collect();
        let mut binding = browser.binding("one", 1, json!({ "allow": rules }));
        let key = json!({ "name": "shop", "key": "password" });
        let rest = json!({
            "name": "test",
            "actions": { "mode": "Allow" },
            "limits": { "actionTimeout": "35s" },
            "secrets": [{ "name": "shop", "secretKeyRef": key, "hosts": [SHOP] }],
        });
        let rest = serde_json::from_value(rest).unwrap();
        binding.policy = Policy { egress: binding.policy.egress, ..rest };
        binding.start_url = options["startUrl"].as_str().map(str::to_owned);
        binding.setup = serde_json::from_value(options).unwrap();
        browser.bind(&binding).await.unwrap();
        let link = browser.link(&browser.gateway, Scope::Drive).await.unwrap();
        Self { site: site.clone(), link, browser }
    }

    /// Wants the state to load with no notice.
    pub async fn restored(program: &str, site: &Site, state: &SavedState) -> Self {
        let rig = Self::start(program, site, json!({ "awaitsRestore": true })).await;
        assert_eq!(rig.restore(state).await.done().notices, []);
        rig
    }

    pub async fn run(&self, name: &str, params: Value) -> Response {
        let method = format!("Cloche.{name}");
        let secret = |placeholder| json!({ "placeholder": placeholder, "value": SECRET });
        let command = serde_json::from_value(json!({ "method": method, "params": params }));
        let secrets: Vec<_> = command.iter().flat_map(Command::placeholders).map(secret).collect();
        let extras: Extras = serde_json::from_value(json!({ "secrets": secrets })).unwrap();
        self.link.send(&method, params, extras, DEADLINE).await.unwrap()
    }

    pub async fn start_page(&self) -> cloche_protocol::StartPage {
        self.link.status(DEADLINE).await.unwrap().start_page
    }

    pub async fn open(&self, host: &str, script: &str) -> Report {
        self.run("navigate", json!({ "url": self.site.page(host, script) })).await.done()
    }

    /// Waits until the script has finished.
    pub async fn perform(&self, host: &str, script: &str) {
        let name = format!("done{}", self.site.heard().len());
        self.open(host, &format!("{script}; await report('{name}')")).await;
        self.site.report(&name).await;
    }

    pub async fn tabs(&self, params: Value) -> Vec<Value> {
        self.run("tabs", params).await.output()["tabs"].as_array().unwrap().clone()
    }

    /// Through JSON, as from the store.
    pub async fn save(&self) -> (SavedState, Vec<String>) {
        let save = async |piece| {
            let response = self.run("saveState", json!(piece)).await;
            Ok((serde_json::from_value(response.clone().output()).unwrap(), response.report))
        };
        let (state, notices) = SavedState::take(save).await.unwrap();
        (SavedState::from_json(state.to_json().as_bytes()).unwrap(), texts(notices))
    }

    pub async fn restore(&self, state: &SavedState) -> Response {
        let mut pieces = state.restore_pieces().into_iter().peekable();
        loop {
            let response = self.run("restore", json!(pieces.next())).await;
            if response.failure().is_some() || pieces.peek().is_none() {
                return response;
            }
        }
    }
}

/// What [`Site::who`] gives where that user is signed in everywhere.
pub fn signed_in(user: &str) -> String {
    format!("local={user} tab={user} db={user} chip={user} session={user}")
}
