//! What a call came to, and its JSON forms.

use std::sync::Arc;

use cloche_policy::{HostPattern, Policy};
use cloche_protocol::live::Takeover;
use cloche_protocol::{Download, Failure, PageState, Reply};
use cloche_sessions::{Phase, Session};
use cloche_store::SessionRecord;
use serde_json::{Value, json};

use crate::approvals::{Held, approval_json};
use crate::{Call, Refused, RemoteAccess, artifact_path};

#[derive(Default)]
pub(crate) struct Outcome {
    pub session: Option<Session>,
    /// This very call opened the session.
    pub opened: bool,
    pub closed: bool,
    /// The answer to a listing.
    pub sessions: Option<Vec<(Session, Seen)>>,
    /// Set where the answer is the session itself.
    pub seen: Option<Seen>,
    /// The answer to a call about logins.
    pub answer: Value,
    /// Where the session's own TOTP code may be typed.
    pub totp_hosts: Option<Vec<HostPattern>>,
    /// What links start with.
    pub base: String,
    pub remote_access: RemoteAccess,
    pub ended: Vec<SessionRecord>,
    /// Set where the answer should name its secrets.
    pub policy: Option<Arc<Policy>>,
    pub held: Option<Held>,
    pub reply: Reply,
}

/// What a browser says of itself.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    pub page: Option<PageState>,
    pub takeover: Takeover,
    pub has_desktop: bool,
    pub trouble: Option<String>,
}

impl Outcome {
    /// A model reads the same JSON.
    pub fn answer_with(&mut self, answer: Value) {
        self.reply.text = Some(answer.to_string());
        self.answer = answer;
    }

    /// Takes the browser's reply, keeping the notices that came before it.
    pub fn absorb(&mut self, mut reply: Reply) {
        reply.notices.splice(..0, self.reply.notices.drain(..));
        self.reply = reply;
    }

    pub fn refused(&self, mut failure: Failure, call: &Call) -> Refused {
        if !self.reply.notices.is_empty() {
            failure.so_far.get_or_insert_default().notices.clone_from(&self.reply.notices);
        }
        let approval = self.held.as_ref().map(|held| approval_json(&held.approval, call));
        Refused { failure, session_id: self.session_id().to_owned(), approval }
    }

    pub fn session_id(&self) -> &str {
        self.session.as_ref().map_or("", |session| &session.id)
    }

    pub fn session_json(&self) -> Value {
        let Some(session) = &self.session else { return Value::Null };
        let mut json = match &self.seen {
            Some(seen) => seen_json(session, seen, self),
            None => session_json(session, self.reply.page.as_ref(), self),
        };
        if self.closed {
            json["status"] = "closed".into();
            json["live"] = false.into();
            json["takeover_url"] = Value::Null;
        }
        json
    }

    /// One field of the command's data.
    pub fn data(&self, name: &str) -> Value {
        self.reply.data[name].clone()
    }

    /// The answer to `Cloche.listDownloads`.
    pub fn listed_downloads(&self) -> Option<Vec<Download>> {
        serde_json::from_value(self.data("downloads")).ok()
    }

    pub fn file_url(&self) -> Value {
        json!(self.reply.file.as_ref().map(|file| artifact_path(self.session_id(), &file.name)))
    }

    /// `fields`, with the session and whatever else happened during the call.
    pub fn json(&self, mut fields: Value) -> Value {
        fields["session_id"] = self.session_id().into();
        fields["session"] = self.session_json();
        if let Value::Object(happened) = reply_json(self.session_id(), &self.reply) {
            for (name, value) in happened.into_iter().filter(|(name, _)| name != "text") {
                if fields.get(&name).is_none() {
                    fields[name] = value;
                }
            }
        }
        fields
    }
}

/// Where a person watches a session, or takes it over.
pub(crate) fn session_page(base: &str, id: &str) -> String {
    format!("{base}/ui/sessions/{id}")
}

pub(crate) fn seen_json(session: &Session, seen: &Seen, outcome: &Outcome) -> Value {
    let mut json = session_json(session, seen.page.as_ref(), outcome);
    json["takeover"] = json!(seen.takeover);
    json["has_desktop"] = seen.has_desktop.into();
    json["reason"] = json!(session.reason.as_ref().or(seen.trouble.as_ref()));
    json
}

fn session_json(session: &Session, page: Option<&PageState>, outcome: &Outcome) -> Value {
    let link = || session_page(&outcome.base, &session.id);
    json!({
        "id": session.id,
        "name": session.name,
        "namespace": session.namespace,
        "policy": session.policy,
        "owner": session.owner,
        "status": session.phase,
        "live": session.phase == Phase::Active,
        "reason": session.reason,
        "created_at": session.created_at,
        "expires_at": session.expires_at,
        "current_url": page.map_or("", |page| &page.url),
        "title": page.map_or("", |page| &page.title),
        "takeover_url": (session.phase != Phase::Failed).then(link),
        "headed": session.settings.headed,
        "trace": session.settings.trace,
        "auth_profile": session.settings.auth_profile,
        "proxy_persona": session.settings.proxy_persona,
        "remote_access": outcome.remote_access,
        "isolation": { "network_policy": session.network_isolated, "sandbox": session.sandbox },
    })
}

pub(crate) fn ended_json(session: &SessionRecord) -> Value {
    let ending = session.ending.as_ref();
    json!({
        "id": session.id,
        "name": session.name,
        "namespace": session.namespace,
        "policy": session.policy,
        "owner": session.created_by,
        "status": ending.map(|it| &it.status),
        "live": false,
        "reason": ending.map(|it| &it.reason),
        "created_at": session.created_at,
        "expires_at": session.expires_at,
        "ended_at": ending.map(|it| it.at),
        "current_url": "",
        "title": "",
        "takeover_url": null,
        "remote_access": RemoteAccess::default(),
        "isolation": {},
    })
}

/// The page and what happened on it, without the command's own data.
pub fn reply_json(session_id: &str, reply: &Reply) -> Value {
    let Reply { page, text, snapshot, changes, dialog, opened_tabs, blocked, notices, .. } = reply;
    let downloads = reply.downloads.iter().map(|download| download_json(session_id, download));
    let mut json = json!({
        "page": page,
        "text": text,
        "snapshot": snapshot,
        "changes": changes,
        "dialog": dialog,
        "opened_tabs": opened_tabs,
        "downloads": downloads.collect::<Value>(),
        "blocked": blocked,
        "notices": notices,
        "outcome": reply.delivery,
    });
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    json
}

pub(crate) fn download_json(session_id: &str, download: &Download) -> Value {
    json!({
        "filename": download.name,
        "status": if download.saved { "completed" } else { "incomplete" },
        "size": download.size,
        "url": download.saved.then(|| artifact_path(session_id, &download.name)),
        "source_url": download.url,
        "failure": download.note,
    })
}
