//! Starting and stopping the one path, and the work that it does between calls.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Policy;
use cloche_policy::identity::Identity;
use cloche_protocol::Failure;
use cloche_sessions::Backend;
use cloche_store::{Event, Store};
use futures::future::join_all;
use serde_json::json;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::approvals::Webhook;
use crate::audit::{Polls, Refusals, unavailable};
use crate::history::Uses;
use crate::links::Links;
use crate::logins::{Beds, StoredPersonas};
use crate::maintenance::LastCleanup;
use crate::{Profile, Upkeep};

/// For each step of stopping that waits on a browser or on the store.
const STOP_DEADLINE: Duration = Duration::from_secs(2);
const COPY_DEADLINE: Duration = Duration::from_secs(8);

pub struct Settings {
    pub profile: Profile,
    pub upkeep: Upkeep,
    pub webhook: Option<Webhook>,
    pub sites: crate::Sites,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Tools {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) store: Store,
    pub(crate) settings: Arc<Settings>,
    pub(crate) links: Arc<Links>,
    pub(crate) uses: Arc<Uses>,
    pub(crate) beds: Arc<Beds>,
    pub(crate) refusals: Arc<Refusals>,
    pub(crate) polls: Arc<Polls>,
    pub(crate) last_cleanup: Arc<LastCleanup>,
    pub(crate) vision: Option<Arc<dyn crate::Vision>>,
    pub(crate) only_approvals: bool,
    pub(crate) stop: CancellationToken,
}

impl Tools {
    pub fn start(backend: Arc<dyn Backend>, store: Store, settings: Settings) -> Self {
        tokio::task::spawn_blocking(cloche_policy::redaction::Scrubber::warm_up);
        backend.use_personas(Arc::new(StoredPersonas(store.clone())));
        let tools = Self {
            backend,
            store,
            settings: settings.into(),
            links: Arc::default(),
            uses: Arc::default(),
            beds: Arc::default(),
            refusals: Arc::default(),
            polls: Arc::default(),
            last_cleanup: Arc::default(),
            vision: None,
            only_approvals: false,
            stop: CancellationToken::new(),
        };
        let details = json!({ "version": env!("CARGO_PKG_VERSION") });
        tools.store.note(Event { details, ..Event::new("gateway", "started") });
        let until_stopped = || tools.stop.clone();
        tokio::spawn(until_stopped().run_until_cancelled_owned(tools.clone().follow_sessions()));
        tokio::spawn(until_stopped().run_until_cancelled_owned(tools.clone().clean_on_a_timer()));
        tokio::spawn(until_stopped().run_until_cancelled_owned(tools.clone().tend_sessions()));
        tokio::spawn(until_stopped().run_until_cancelled_owned(tools.clone().follow_approvals()));
        if let Some(verdicts) = tools.backend.take_verdicts() {
            tokio::spawn(crate::audit::record_verdicts(tools.store.clone(), verdicts));
        }
        tools
    }

    /// The same path, for a port that is there only so that a person can decide on approvals.
    pub fn for_approvals_only(&self) -> Self {
        Self { only_approvals: true, ..self.clone() }
    }

    /// Ends whatever cannot outlive this process, and writes what is left to record.
    pub async fn shut_down(&self) {
        self.stop.cancel();
        let _ = timeout(COPY_DEADLINE, self.keep_all_files()).await;
        let _ = timeout(STOP_DEADLINE, self.interrupt_sessions()).await;
        self.backend.shut_down().await;
        self.flush().await;
    }

    /// A local browser goes with this process, and has writes and files that nobody was told of.
    async fn keep_all_files(&self) {
        if self.is_local() {
            let (live, nobody) =
                (self.backend.list().await.unwrap_or_default(), Identity::default());
            join_all(live.iter().map(|session| self.flush_browser(session, &nobody))).await;
        }
        self.uses.all_copied().await;
    }

    /// Writes the events that nobody has waited for.
    pub async fn flush(&self) {
        self.count_refusals(true);
        let _ = timeout(STOP_DEADLINE, self.store.record(Vec::new())).await;
    }

    /// Every policy, whoever asks.
    pub fn policies(&self) -> Vec<Arc<Policy>> {
        self.backend.policies()
    }

    /// True for the first to ask, on any replica, and for nobody else within `term`.
    pub async fn spend_once(&self, name: &str, term: Duration) -> Result<bool, Failure> {
        self.store.spend_once(name, term).await.map_err(unavailable)
    }

    /// A key that is the same wherever the current encryption key is.
    pub fn derive_key(&self, purpose: &str) -> [u8; 32] {
        let mut key = [0; 32];
        let secret = self.store.keys().sign("derived key", purpose);
        let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, secret.as_bytes());
        key.copy_from_slice(digest.as_ref());
        key
    }
}
