//! From Chromium to a raw client.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::SetDownloadBehaviorParams;
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::targets::may_be_shown;
use super::{Client, Pending, Role, wire};
use crate::cdp::{BROWSER, ClientMessage, MAX_BACKLOG_BYTES};
use crate::text::field;

const MAX_SESSIONS: usize = 2048;
const HIDING_DEADLINE: Duration = Duration::from_secs(30);

impl Client {
    /// The next message for the client, or `None` once it has asked to leave. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<String>, Failure> {
        loop {
            if !self.ready.is_empty() || self.has_left {
                return Ok(self.ready.pop_front());
            }
            if self.put_off.is_none() {
                self.put_off = Some(self.client_session.next().await.ok_or_else(too_slow)?);
            }
            let deadline = Instant::now() + HIDING_DEADLINE;
            let known = self
                .browser
                .until_at(deadline, |it| (!it.logins.pages.is_hiding_page()).then_some(()));
            let stuck = || Failure::new(Code::Timeout, "the browser is stuck saving its logins.");
            known.await.ok_or_else(stuck)?;
            match self.put_off.take() {
                Some(ClientMessage::Event { session, method, params }) => {
                    self.on_event(&session, &method, params);
                }
                Some(ClientMessage::Answer { id, outcome }) => self.on_answer(id, outcome),
                None => {}
            }
            if self.targets.sessions.len() > MAX_SESSIONS {
                let message = format!("a client attaches to at most {MAX_SESSIONS} targets.");
                return Err(Failure::new(Code::LimitExceeded, message));
            }
        }
    }

    fn on_event(&mut self, session: &str, method: &str, mut text: String) {
        let Some(attached) = self.targets.sessions.get_mut(session) else { return };
        let domain = method.split('.').next().unwrap_or_default();
        let mut params = match domain {
            "Target" | "Runtime" | "Browser" => serde_json::from_str(&text).unwrap_or_default(),
            _ => Value::Null,
        };
        let is_shown = match domain {
            "Runtime" => attached.admit(method, &params),
            "Target" => self.browser.read(|it| self.targets.admit(session, method, &params, it)),
            "Browser" => {
                params.as_object_mut().map(|params| params.remove("filePath"));
                text = params.to_string();
                self.wants_downloads
            }
            _ => true,
        };
        if is_shown {
            let named = Some(session).filter(|session| *session != self.client_session.root);
            self.ready.push_back(wire::event(method, named, &text));
        }
        let child = field(&params, "sessionId");
        match method {
            "Target.attachedToTarget" if !is_shown => {
                self.client_session.send(child, "Runtime.runIfWaitingForDebugger", json!({}));
                self.client_session.send(
                    session,
                    "Target.detachFromTarget",
                    json!({ "sessionId": child }),
                );
            }
            "Target.detachedFromTarget" => self.detach(child),
            _ => {}
        }
    }

    /// Chromium never answers the calls of a session that has gone.
    fn detach(&mut self, session: &str) {
        self.targets.sessions.get(session).iter().for_each(|it| self.take_drags(&it.target, true));
        for gone in self.targets.detach(session) {
            self.client_session.forget(&gone);
            let awaiting = self.awaiting_page.extract_if(|_, (own, _)| *own == gone);
            self.ready.extend(awaiting.map(|(_, (_, answer))| answer));
            for (_, call) in self.pending.extract_if(|_, call| call.session.as_ref() == Some(&gone))
            {
                self.ready.push_back(wire::answer(
                    call.id,
                    Some(&gone),
                    Err(wire::no_such_session()),
                ));
            }
        }
    }

    fn on_answer(&mut self, id: u64, mut outcome: Result<String, Value>) {
        self.ready.extend(self.awaiting_page.remove(&id).map(|(_, answer)| answer));
        let Some(call) = self.pending.remove(&id) else { return };
        if let Ok(result) = &mut outcome {
            self.follow_up(&call, result);
        }
        let outcome = outcome.as_deref().map_err(Value::clone);
        let attached = outcome.as_ref().ok().filter(|_| call.method == "Target.attachToTarget");
        let greeting = attached.and_then(|result| self.greet_new_tab(result));
        let answer = wire::answer(call.id, call.session.as_deref(), outcome);
        match greeting {
            Some((id, session)) => drop(self.awaiting_page.insert(id, (session, answer))),
            None => self.ready.push_back(answer),
        }
    }

    /// A new tab starts paused, for us. If it is navigated before its renderer has heard our word
    /// to go on, it hangs for good. So the client gets it after one round trip.
    fn greet_new_tab(&self, attached: &str) -> Option<(u64, String)> {
        let session = field(&serde_json::from_str(attached).ok()?, "sessionId").to_owned();
        let target = &self.targets.sessions.get(&session)?.target;
        let is_new = self.browser.read(|state| {
            let frame = state.tabs.get(target).and(state.tabs.frames.get(target));
            frame.is_some_and(|frame| frame.document.is_none() && frame.committed.is_none())
        });
        let id = is_new
            .then(|| self.client_session.send(&session, "Page.getFrameTree", json!({})))??;
        Some((id, session))
    }

    fn follow_up(&mut self, call: &Pending, text: &mut String) {
        let result = || serde_json::from_str::<Value>(text).unwrap_or_default();
        match call.method.as_str() {
            "Target.getTargets" => {
                let mut all = result()["targetInfos"].as_array().cloned().unwrap_or_default();
                self.browser.read(|state| all.retain(|info| may_be_shown(info, state)));
                *text = json!({ "targetInfos": all }).to_string();
            }
            "Target.createTarget" if self.role == Role::Lighthouse => {
                self.opened_tabs.push(field(&result(), "targetId").to_owned());
            }
            // Left alone, a new context would save its downloads outside the session's limits.
            "Target.createBrowserContext" => {
                let context = field(&result(), "browserContextId").to_owned();
                let ours = self.browser.read(|state| state.downloads.behavior());
                let browser_context_id = Some(context.clone().into());
                self.browser
                    .cdp
                    .post(BROWSER, SetDownloadBehaviorParams { browser_context_id, ..ours });
                self.browser_contexts.insert(context);
            }
            "Target.disposeBrowserContext" => {
                self.browser_contexts.remove(&call.browser_context);
            }
            // With no events, we would not learn when an id passes to another context.
            "Runtime.disable" => {
                let attached =
                    call.session.as_ref().and_then(|id| self.targets.sessions.get_mut(id));
                attached.into_iter().for_each(|attached| attached.contexts.clear());
            }
            _ => {}
        }
    }
}

fn too_slow() -> Failure {
    let most = MAX_BACKLOG_BYTES >> 20;
    Failure::new(Code::LimitExceeded, format!("the client fell more than {most} MiB behind."))
}
