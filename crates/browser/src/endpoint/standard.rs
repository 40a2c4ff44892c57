//! Standard CDP for an outside client, on a browser session of its own.
//!
//! Only listed methods pass. Much of CDP could undo the allowlist: a browser context takes its own
//! proxy, and several methods read or write files.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::target::{
    AttachToBrowserTargetParams, DetachFromTargetParams,
};
use cloche_policy::web_url;
use cloche_protocol::link::Request;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::cdp::BROWSER;
use crate::session::Session;
use crate::text::field;

const PASSED: [&str; 12] = [
    "Accessibility.getFullAXTree",
    "Browser.getVersion",
    "DOM.getDocument",
    "Page.captureScreenshot",
    "Page.enable",
    "Page.getFrameTree",
    "Page.navigate",
    "Runtime.enable",
    "Runtime.evaluate",
    "Target.attachToTarget",
    "Target.detachFromTarget",
    "Target.getTargets",
];

pub struct Client {
    session: Arc<Session>,
    /// What the client takes for the browser itself.
    root: String,
    outbox: mpsc::Sender<String>,
}

impl Client {
    pub async fn attach(session: Arc<Session>, outbox: mpsc::Sender<String>) -> Option<Self> {
        session.binding().ok()?;
        // Nothing that such a client reads is scrubbed.
        session.browser.update(|state| state.secrets.admit_script()).ok()?;
        let attached =
            session.browser.cdp.send(BROWSER, AttachToBrowserTargetParams {}).await.ok()?;
        let root = field(&attached, "sessionId").to_owned();
        session.browser.cdp.lend(&root, outbox.clone());
        Some(Self { session, root, outbox })
    }

    /// Gives the response to send.
    pub fn pass(&self, request: Request) -> impl Future<Output = String> + use<> {
        let Request { id, method, params, session_id, .. } = request;
        let target = session_id.as_deref().unwrap_or(&self.root);
        let sent = self
            .check(target, &method, &params)
            .map(|()| self.session.browser.cdp.send_raw(target, &method, params));
        let session = self.session.clone();
        async move {
            let _busy = session.busy();
            let outcome = match sent {
                Ok(answer) => answer.await.map_err(|error| error.to_string()),
                Err(refusal) => Err(refusal),
            };
            let mut response = match outcome {
                Ok(result) => json!({ "id": id, "result": result }),
                Err(message) => {
                    json!({ "id": id, "error": { "code": -32000, "message": message } })
                }
            };
            if let Some(session_id) = session_id {
                response["sessionId"] = session_id.into();
            }
            response.to_string()
        }
    }

    fn check(&self, target: &str, method: &str, params: &Value) -> Result<(), String> {
        if !self.session.browser.cdp.is_lent_to(target, &self.outbox) {
            return Err("this connection has no such session".to_owned());
        }
        match method {
            "Page.navigate" => {
                web_url(field(params, "url")).map(drop).map_err(|error| error.to_string())
            }
            _ if PASSED.contains(&method) => Ok(()),
            _ => Err("this method is not offered".to_owned()),
        }
    }

    /// An event of the root session must look like one of the browser's own.
    pub fn as_seen(&self, event: &str) -> String {
        match event.strip_suffix(&format!(",\"sessionId\":\"{}\"}}", self.root)) {
            Some(rest) => format!("{rest}}}"),
            None => event.to_owned(),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let cdp = &self.session.browser.cdp;
        cdp.take_back(&self.outbox);
        cdp.post(BROWSER, DetachFromTargetParams { session_id: Some(self.root.clone().into()) });
    }
}
