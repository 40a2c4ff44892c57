//! The parts that many replies share: the session, and what happened on its page.

use cloche_protocol::live::Takeover;
use cloche_protocol::{Blocked, Delivery, Dialog, Download, PageState, TabInfo};
use cloche_services::files::artifact_path;
use cloche_services::secrets::SecretName;
use cloche_services::sessions::LiveSession;
use cloche_services::{Call, RemoteAccess, Reply, outputs};
use cloche_sessions::{Phase, Sandbox, Session};
use cloche_store::SessionRecord;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

/// What a reply is made from, besides its form's input and output.
#[derive(Clone, Copy)]
pub(super) struct Shaping<'a> {
    pub reply: &'a Reply,
    pub call: &'a Call,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}InSession")]
pub(super) struct InSession<T> {
    #[serde(flatten)]
    pub fields: T,
    pub session_id: String,
    pub session: Option<SessionView>,
    #[serde(flatten)]
    pub events: PageEvents,
}

outputs! {
    #[derive(Default, PartialEq)]
    PageEvents {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        page: Option<PageState>,
        /// Only beside an error.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        snapshot: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        changes: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        dialog: Option<Dialog>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        opened_tabs: Vec<TabInfo>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        downloads: Vec<DownloadView>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        blocked: Vec<Blocked>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        notices: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        outcome: Option<Delivery>,
    }

    #[derive(PartialEq)]
    #[schemars(rename = "Download")]
    DownloadView {
        filename: String,
        /// `completed` or `incomplete`.
        status: &'static str,
        size: u64,
        url: Option<String>,
        source_url: String,
        failure: Option<String>,
    }

    #[schemars(rename = "Session")]
    SessionView {
        id: String,
        name: Option<String>,
        namespace: String,
        policy: String,
        owner: Option<String>,
        /// `starting`, `active`, `suspended`, `failed`, `closed` or `interrupted`.
        status: String,
        live: bool,
        reason: Option<String>,
        #[schemars(with = "String")]
        created_at: Timestamp,
        #[schemars(with = "Option<String>")]
        expires_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<String>")]
        ended_at: Option<Timestamp>,
        current_url: String,
        title: String,
        takeover_url: Option<String>,
        #[serde(flatten)]
        settings: Option<Settings>,
        remote_access: RemoteAccess,
        isolation: Isolation,
        /// Where the session is the whole reply.
        #[serde(flatten)]
        people: Option<People>,
        #[serde(skip_serializing_if = "Option::is_none")]
        secrets: Option<Vec<SecretName>>,
    }
    Settings {
        headed: bool,
        trace: bool,
        auth_profile: Option<String>,
        proxy_persona: Option<String>,
    }
    People {
        takeover: Takeover,
        has_desktop: bool,
    }
    /// Empty once the session has ended.
    Isolation {
        #[serde(flatten)]
        of_browser: Option<BrowserIsolation>,
    }
    BrowserIsolation {
        network_policy: bool,
        sandbox: Option<Sandbox>,
    }
}

impl Shaping<'_> {
    pub fn in_session<T>(self, fields: T) -> InSession<T> {
        let (session_id, session) = (self.reply.session_id().to_owned(), self.session());
        InSession { fields, session_id, session, events: PageEvents::of(self.reply) }
    }

    pub fn session(self) -> Option<SessionView> {
        Some(SessionView::new(
            self.reply.session.clone()?,
            self.reply.report.page.clone(),
            self.call,
        ))
    }

    pub fn file_url(self) -> Option<String> {
        self.reply
            .report
            .file
            .as_ref()
            .map(|file| artifact_path(self.reply.session_id(), &file.name))
    }
}

impl PageEvents {
    pub(crate) fn of(reply: &Reply) -> Self {
        let report = &reply.report;
        Self {
            page: report.page.clone(),
            text: None,
            snapshot: report.snapshot.clone(),
            changes: report.changes.clone(),
            dialog: report.dialog.clone(),
            opened_tabs: report.opened_tabs.clone(),
            downloads: report
                .downloads
                .iter()
                .map(|it| DownloadView::new(reply.session_id(), it))
                .collect(),
            blocked: report.blocked.clone(),
            notices: report.notices.iter().map(|notice| notice.text.clone()).collect(),
            outcome: reply.delivery.clone(),
        }
    }
}

impl DownloadView {
    pub(super) fn new(
        session_id: &str,
        Download { name, url, size, saved, note }: &Download,
    ) -> Self {
        Self {
            filename: name.clone(),
            status: if *saved { "completed" } else { "incomplete" },
            size: *size,
            url: saved.then(|| artifact_path(session_id, name)),
            source_url: url.clone(),
            failure: note.clone(),
        }
    }
}

impl SessionView {
    fn new(session: Session, page: Option<PageState>, call: &Call) -> Self {
        let Session {
            id,
            name,
            namespace,
            policy,
            owner,
            phase,
            reason,
            created_at,
            expires_at,
            settings,
            ..
        } = session;
        let PageState { url: current_url, title, .. } = page.unwrap_or_default();
        let of_browser = Some(BrowserIsolation {
            network_policy: session.network_isolated,
            sandbox: session.sandbox,
        });
        Self {
            takeover_url: (phase != Phase::Failed).then(|| call.session_link(&id)),
            id,
            name,
            namespace,
            policy,
            owner,
            status: format!("{phase:?}").to_lowercase(),
            live: phase == Phase::Active,
            reason,
            created_at,
            expires_at,
            ended_at: None,
            current_url,
            title,
            settings: Some(Settings {
                headed: settings.headed,
                trace: settings.trace,
                auth_profile: settings.auth_profile,
                proxy_persona: settings.proxy_persona,
            }),
            remote_access: call.remote_access.clone(),
            isolation: Isolation { of_browser },
            people: None,
            secrets: None,
        }
    }

    pub(super) fn live(
        LiveSession { session, page, takeover, has_desktop }: LiveSession,
        call: &Call,
    ) -> Self {
        Self { people: Some(People { takeover, has_desktop }), ..Self::new(session, page, call) }
    }

    pub(super) fn ended(session: SessionRecord) -> Self {
        let SessionRecord {
            id,
            name,
            namespace,
            policy,
            created_by,
            created_at,
            expires_at,
            ending,
        } = session;
        Self {
            id,
            name,
            namespace,
            policy,
            owner: created_by,
            status: ending.as_ref().map(|it| it.status.clone()).unwrap_or_default(),
            live: false,
            created_at,
            expires_at,
            ended_at: ending.as_ref().map(|it| it.at),
            reason: ending.map(|it| it.reason),
            current_url: String::new(),
            title: String::new(),
            takeover_url: None,
            settings: None,
            remote_access: RemoteAccess::default(),
            isolation: Isolation { of_browser: None },
            people: None,
            secrets: None,
        }
    }
}
