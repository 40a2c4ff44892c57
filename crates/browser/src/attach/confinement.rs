//! Makes one browser context of a shared Chrome look like a whole browser.
//!
//! The guard asks for the requests of the whole browser. Here that would be the user's too, so each
//! of our targets is asked instead, and its paused requests are passed off as the browser's.

use std::collections::{HashMap, HashSet, VecDeque};

use cloche_guard::push_bounded;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::cdp::BROWSER;
use crate::text::field;

/// Above the router's ids, and within the 32 bits that Chrome takes.
pub const OWN_ID: u64 = 1 << 30;
const REMEMBERED_IDS: usize = 4096;
/// With no context named, these would act on the user's profile.
const IN_CONTEXT: [&str; 7] = [
    "Browser.cancelDownload",
    "Browser.setDownloadBehavior",
    "Browser.setPermission",
    "Storage.clearCookies",
    "Storage.getCookies",
    "Storage.setCookies",
    "Target.createTarget",
];

#[derive(Default)]
pub struct Messages {
    pub to_chrome: Vec<String>,
    pub to_router: Vec<String>,
}

#[derive(Default)]
pub struct Confinement {
    context: String,
    /// The guard's parameters for `Fetch.enable`.
    interception: Value,
    /// The sessions whose requests go to the guard, each with its parent.
    guarded: HashMap<String, String>,
    /// The session of each of our tabs.
    tabs: HashMap<String, String>,
    /// The session of each paused request.
    paused: HashMap<String, String>,
    /// The user's targets, for the moment until we have let go of them.
    foreign: HashSet<String>,
    /// Our frames and downloads. Chrome tells of everybody's downloads.
    own_ids: VecDeque<String>,
}

/// Only the fields that are needed: the others may hold text that serde refuses.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(default)]
    method: &'a str,
    #[serde(default)]
    session_id: &'a str,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subject {
    session_id: String,
    request_id: String,
    frame_id: String,
    guid: String,
    target_info: TargetInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
    browser_context_id: String,
}

impl Confinement {
    pub fn new(context: String) -> Self {
        Self { context, ..Self::default() }
    }

    pub fn command(&mut self, text: &[u8]) -> Messages {
        let mut out = Messages::default();
        let Ok(mut command) = serde_json::from_slice::<Value>(text) else { return out };
        let (session, method) = (field(&command, "sessionId"), field(&command, "method"));
        match (session, method) {
            (BROWSER, "Fetch.enable") => {
                self.interception = command["params"].take();
                out.to_router.push(json!({ "id": command["id"], "result": {} }).to_string());
                return out;
            }
            // The tab that restores logins answers its own requests.
            (_, "Fetch.enable") => drop(self.guarded.remove(session)),
            (BROWSER, _) if method.starts_with("Fetch.") => {
                if let Some(session) = self.paused.remove(field(&command["params"], "requestId")) {
                    command["sessionId"] = session.into();
                }
            }
            (BROWSER, "Target.closeTarget") => {
                out.to_chrome = self.fail_paused_in(field(&command["params"], "targetId"));
            }
            _ if IN_CONTEXT.contains(&method) => {
                command["params"]["browserContextId"] = self.context.as_str().into();
            }
            _ => {}
        }
        out.to_chrome.push(command.to_string());
        out
    }

    /// Chrome would send them when their tab goes.
    fn fail_paused_in(&mut self, tab: &str) -> Vec<String> {
        let (tab, parents) = (self.tabs.get(tab), &self.guarded);
        let within = |session: &String| {
            std::iter::successors(Some(session), |it| parents.get(*it)).any(|it| Some(it) == tab)
        };
        let fail = |(id, session): (String, String)| {
            let params = json!({ "requestId": id, "errorReason": "Aborted" });
            own_command(&session, "Fetch.failRequest", params)
        };
        self.paused.extract_if(|_, session| within(session)).map(fail).collect()
    }

    pub fn message(&mut self, text: &str) -> Messages {
        let mut out = Messages::default();
        let Ok(Incoming { id, method, session_id: session, params }) = serde_json::from_str(text)
        else {
            return out;
        };
        if id == Some(OWN_ID) || self.foreign.contains(session) {
            return out;
        }
        let params = params.map_or("{}", RawValue::get);
        let subject = || serde_json::from_str::<Subject>(params).unwrap_or_default();
        let is_ours = match method {
            "Target.attachedToTarget" => self.attached(session, subject(), &mut out.to_chrome),
            "Target.detachedFromTarget" => self.detached(&subject().session_id),
            "Target.targetCreated" | "Target.targetInfoChanged" => {
                subject().target_info.browser_context_id == self.context
            }
            "Fetch.requestPaused" | "Fetch.authRequired" if self.guarded.contains_key(session) => {
                self.paused.insert(subject().request_id, session.to_owned());
                out.to_router.push(format!(r#"{{"method":"{method}","params":{params}}}"#));
                return out;
            }
            "Page.frameAttached" => self.remember(subject().frame_id),
            "Browser.downloadWillBegin" => {
                let Subject { frame_id, guid, .. } = subject();
                (self.tabs.contains_key(&frame_id) || self.own_ids.contains(&frame_id))
                    && self.remember(guid)
            }
            "Browser.downloadProgress" => self.own_ids.contains(&subject().guid),
            _ => true,
        };
        out.to_router.extend(is_ours.then(|| text.to_owned()));
        out
    }

    fn remember(&mut self, id: String) -> bool {
        push_bounded(&mut self.own_ids, id, REMEMBERED_IDS);
        true
    }

    fn attached(&mut self, parent: &str, subject: Subject, to_chrome: &mut Vec<String>) -> bool {
        let Subject { session_id: session, target_info: target, .. } = subject;
        if parent == BROWSER
            && target.r#type != "browser"
            && target.browser_context_id != self.context
        {
            to_chrome.push(own_command(&session, "Runtime.runIfWaitingForDebugger", json!({})));
            let detach = json!({ "sessionId": session });
            to_chrome.push(own_command(BROWSER, "Target.detachFromTarget", detach));
            self.foreign.insert(session);
            return false;
        }
        let needs_guard = match target.r#type.as_str() {
            "browser" => false,
            // Its pages announce it again, and a request must be judged once.
            "service_worker" => parent == BROWSER,
            _ => parent == BROWSER || self.guarded.contains_key(parent),
        };
        if needs_guard {
            to_chrome.push(own_command(&session, "Fetch.enable", self.interception.clone()));
            self.guarded.insert(session.clone(), parent.to_owned());
            if target.r#type == "page" {
                self.tabs.insert(target.target_id, session);
            }
        }
        true
    }

    fn detached(&mut self, session: &str) -> bool {
        self.guarded.remove(session);
        self.tabs.retain(|_, own| own != session);
        self.paused.retain(|_, own| own != session);
        !self.foreign.remove(session)
    }
}

/// A command whose answer the router never sees.
pub fn own_command(session: &str, method: &str, params: Value) -> String {
    let mut command = json!({ "id": OWN_ID, "method": method, "params": params });
    if session != BROWSER {
        command["sessionId"] = session.into();
    }
    command.to_string()
}
