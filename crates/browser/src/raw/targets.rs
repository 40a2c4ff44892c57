//! The targets and script contexts that a raw client has been shown. It can name no others.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::scripts::WORLD;
use crate::state::State;
use crate::text::field;

const KINDS: [&str; 7] =
    ["browser", "tab", "page", "iframe", "worker", "shared_worker", "service_worker"];
const SCHEMES: [&str; 6] = ["http:", "https:", "about:", "blob:", "data:", "chrome-error:"];

#[derive(Default)]
pub struct Attached {
    pub parent: String,
    pub target: String,
    pub is_browser: bool,
    pub contexts: HashSet<i64>,
}

#[derive(Default)]
pub struct Targets {
    pub sessions: HashMap<String, Attached>,
    /// Sessions that Chromium attached for the client, and that we are detaching.
    unwanted: HashSet<String>,
    discovered: HashSet<String>,
}

/// Not Chromium's own pages, which have powers over the machine, nor our hidden ones.
pub fn may_be_shown(info: &Value, state: &State) -> bool {
    let url = field(info, "url");
    KINDS.contains(&field(info, "type"))
        && (url.is_empty() || SCHEMES.iter().any(|scheme| url.starts_with(scheme)))
        && ["targetId", "parentFrameId"]
            .iter()
            .all(|id| !state.logins.pages.is_hidden_page(field(info, id)))
}

impl Targets {
    /// Whether the client may see this event of the Target domain.
    pub fn admit(&mut self, session: &str, method: &str, params: &Value, state: &State) -> bool {
        let (info, child) = (&params["targetInfo"], field(params, "sessionId"));
        let target = field(info, "targetId");
        match method {
            "Target.attachedToTarget" if may_be_shown(info, state) => {
                let attached = Attached {
                    parent: session.to_owned(),
                    target: target.to_owned(),
                    is_browser: info["type"] == "browser",
                    contexts: HashSet::new(),
                };
                self.sessions.insert(child.to_owned(), attached);
                true
            }
            "Target.attachedToTarget" => {
                self.unwanted.insert(child.to_owned());
                false
            }
            "Target.detachedFromTarget" => !self.unwanted.remove(child),
            "Target.targetCreated" if may_be_shown(info, state) => {
                self.discovered.insert(target.to_owned());
                true
            }
            "Target.targetInfoChanged" => may_be_shown(info, state),
            "Target.targetCrashed" => self.discovered.contains(field(params, "targetId")),
            "Target.targetDestroyed" => self.discovered.remove(field(params, "targetId")),
            _ => false,
        }
    }

    /// Forgets a session and all that is attached through it, and gives their ids.
    pub fn detach(&mut self, session: &str) -> Vec<String> {
        let (mut gone, mut at) = (vec![session.to_owned()], 0);
        self.sessions.remove(session);
        while let Some(parent) = gone.get(at).cloned() {
            gone.extend(self.sessions.extract_if(|_, it| it.parent == parent).map(|(id, _)| id));
            at += 1;
        }
        gone
    }
}

impl Attached {
    /// Whether the client may see this event of the Runtime domain.
    pub fn admit(&mut self, method: &str, params: &Value) -> bool {
        let context = params["executionContextId"].as_i64();
        let is_shown = |id: &Value| id.as_i64().is_none_or(|id| self.contexts.contains(&id));
        match method {
            "Runtime.executionContextCreated" => {
                let id = params["context"]["id"].as_i64().unwrap_or_default();
                if field(&params["context"], "name").starts_with(WORLD) {
                    self.contexts.remove(&id);
                    return false;
                }
                self.contexts.insert(id);
                true
            }
            "Runtime.executionContextDestroyed" => {
                context.is_some_and(|id| self.contexts.remove(&id))
            }
            "Runtime.executionContextsCleared" => {
                self.contexts.clear();
                true
            }
            // These carry handles into their world.
            "Runtime.consoleAPICalled" => is_shown(&params["executionContextId"]),
            "Runtime.exceptionThrown" => {
                is_shown(&params["exceptionDetails"]["executionContextId"])
            }
            _ => true,
        }
    }

    /// Context ids are small numbers, so ours would be easy to guess.
    pub fn knows_contexts_of(&self, params: &Value) -> bool {
        let named = ["contextId", "executionContextId"].map(|name| &params[name]);
        let is_known = |id: &Value| id.as_i64().is_some_and(|id| self.contexts.contains(&id));
        named.into_iter().all(|id| id.is_null() || is_known(id))
    }
}
