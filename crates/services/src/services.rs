//! Wires the services together, and starts and stops the work that they do between calls.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Placement;
use cloche_policy::identity::Identity;
use cloche_protocol::Failure;
use cloche_sessions::{Backend, BrowserClient, Policies};
use cloche_store::{Event, Store};
use futures::future::join_all;
use serde_json::json;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::approvals::{
    Announcer, ApprovalTracker, Approvals, Elicitation, HeldWrites, RememberedRules, Webhook,
};
use crate::audit::{AuditTrail, Refusals, record_verdicts};
use crate::cdp::RawCdp;
use crate::export::{Scripts, StepLog};
use crate::files::{Artifacts, Files};
use crate::live::{LiveViews, Shares, Takeovers};
use crate::logins::{LoginSaver, Personas, Profiles, Vault};
use crate::lookups::Lookups;
use crate::maintenance::{Maintenance, Upkeep};
use crate::overviews::PolicyOverviews;
use crate::pages::Pages;
use crate::recorder::Recorder;
use crate::secrets::Secrets;
use crate::sessions::{
    Activity, History, SessionLocks, SessionManager, SessionNotes, SessionOpener, SessionResolver,
    Sessions,
};
use crate::sites::{SiteHelpers, SiteLogin, Sites};
use crate::standing::Standings;
use crate::tickets::Tickets;
use crate::traces::{TraceCopier, Traces};
use crate::vision::{Vision, VisualSearch};
use crate::{Pipeline, unavailable};

/// For each step of stopping that waits on a browser or on the store.
const STOP_DEADLINE: Duration = Duration::from_secs(2);
const COPY_DEADLINE: Duration = Duration::from_secs(8);

pub struct Settings {
    pub upkeep: Upkeep,
    pub webhook: Option<Webhook>,
    pub sites: Sites,
    pub vision: Option<Arc<dyn Vision>>,
}

/// Declares [`Services`], from which an operation's handler gets its own service by its type.
macro_rules! services {
    ($($name:ident: $service:ty,)*) => {
        pub struct Services {
            pub pipeline: Pipeline,
            pub store: Store,
            pub policies: Policies,
            $(pub $name: Arc<$service>,)*
            backend: Arc<dyn Backend>,
            recorder: Arc<Recorder>,
            history: Arc<History>,
            stop: CancellationToken,
        }

        $(
            impl AsRef<$service> for Services {
                fn as_ref(&self) -> &$service {
                    &self.$name
                }
            }

            impl AsRef<Arc<$service>> for Services {
                fn as_ref(&self) -> &Arc<$service> {
                    &self.$name
                }
            }
        )*
    };
}

services! {
    resolver: SessionResolver,
    opener: SessionOpener,
    sessions: Sessions,
    pages: Pages,
    files: Files,
    approvals: Approvals,
    writes: HeldWrites,
    rules: RememberedRules,

    elicitation: Elicitation,
    announcer: Announcer,
    profiles: Profiles,
    saver: LoginSaver,
    personas: Personas,
    views: LiveViews,
    shares: Shares,
    takeovers: Takeovers,
    traces: Traces,
    scripts: Scripts,
    cdp: RawCdp,
    site_helpers: SiteHelpers,
    site_login: SiteLogin,
    visual_search: VisualSearch,
    audit: AuditTrail,
    overviews: PolicyOverviews,
    refusals: Refusals,
    maintenance: Maintenance,
}

impl AsRef<Policies> for Services {
    fn as_ref(&self) -> &Policies {
        &self.policies
    }
}

/// Makes a service from clones of the variables that it names, and from any further fields.
macro_rules! wire {
    ($service:ident { $($shared:ident),* $(; $($field:ident: $value:expr),*)? }) => {
        Arc::new($service { $($shared: $shared.clone(),)* $($($field: $value,)*)? })
    };
}

impl Services {
    pub fn start(backend: Arc<dyn Backend>, store: Store, settings: Settings) -> Arc<Self> {
        tokio::task::spawn_blocking(cloche_policy::redaction::Scrubber::warm_up);

        let Settings { upkeep, webhook, sites, vision } = settings;
        let (policies, stop, sites) =
            (Policies(backend.clone()), CancellationToken::new(), Arc::new(sites));
        let pipeline = Pipeline::new(store.clone(), policies.clone());
        let client = Arc::new(BrowserClient::new(backend.clone(), policies.clone()));
        let (activity, notes) = (Arc::new(Activity::default()), Arc::new(SessionNotes::default()));

        let standings = wire!(Standings { store, policies; stored: Default::default() });
        let tickets = wire!(Tickets { store, policies, sites });
        backend.answer_lookups_from(wire!(Lookups { backend, policies, store }));
        let artifacts = wire!(Artifacts { store, client, activity; bytes_per_policy: upkeep.artifact_bytes_per_policy });
        let log = wire!(StepLog { store, activity });
        let copier = wire!(TraceCopier { store, client, activity; running: Default::default() });
        let recorder = wire!(Recorder { store, policies, client, activity, artifacts; steps: log.clone(), traces: copier.clone() });

        let vault = wire!(Vault { store, policies; max_age: upkeep.auth_max_age });
        let locks = wire!(SessionLocks { store; local: Default::default() });
        let history = wire!(History { backend, policies, store, activity, stop });
        let resolver = wire!(SessionResolver { backend, policies, store });
        let manager = wire!(SessionManager {
            backend,
            store,
            client,
            locks,
            notes,
            vault,
            recorder,
            history,
            standings
        });
        let opener = wire!(SessionOpener { backend, policies, locks, vault, history, manager });

        let announcer = wire!(Announcer { store, stop; webhook: webhook });
        let writes = wire!(HeldWrites { backend, policies, store, client, recorder, announcer, standings, tickets; placement: backend.placement() });
        let tracker = wire!(ApprovalTracker { backend, store, client, writes });
        let approvals = wire!(Approvals { store, policies, writes, tracker });
        let elicitation = wire!(Elicitation { store, policies, approvals, writes });

        let secrets = wire!(Secrets { policies, vault });
        let pages = wire!(Pages {
            policies,
            client,
            locks,
            notes,
            resolver,
            opener,
            manager,
            secrets,
            artifacts,
            recorder,
            writes,
            elicitation,
            standings,
            tickets
        });
        let sessions = wire!(Sessions {
            backend,
            policies,
            store,
            client,
            notes,
            vault,
            history,
            resolver,
            manager,
            opener,
            pages,
            standings
        });
        let profiles = wire!(Profiles { store, policies, vault });
        let saver =
            wire!(LoginSaver { store, policies, vault, profiles, notes, resolver, manager });
        let views = wire!(LiveViews { store, policies, client, activity, resolver, tickets; viewers: Default::default() });
        let audit = wire!(AuditTrail { store, policies });
        let services = wire!(Self {
            pipeline, store, policies, backend, recorder, history, stop, resolver, opener, sessions, pages,
            approvals, writes, elicitation, announcer, profiles, saver, views, audit;
            files: wire!(Files { policies, resolver, manager, recorder, artifacts, standings }),
            rules: wire!(RememberedRules { store }),
            overviews: wire!(PolicyOverviews { policies, audit }),
            personas: wire!(Personas { store, policies, vault }),
            shares: wire!(Shares { backend, store, resolver, views }),
            takeovers: wire!(Takeovers { announcer, client, activity, resolver, manager, pages }),
            traces: wire!(Traces { store, audit, resolver, copier }),
            scripts: wire!(Scripts { store, client, resolver, log }),
            cdp: wire!(RawCdp { pipeline, store, policies, client, activity, resolver, opener, manager, sessions }),
            site_helpers: wire!(SiteHelpers { sites, resolver, pages, writes }),
            site_login: wire!(SiteLogin { sites, store, policies, vault, resolver, pages, writes, saver }),
            visual_search: wire!(VisualSearch { resolver, pages; model: vision }),
            refusals: wire!(Refusals { store; window: Default::default() }),
            maintenance: wire!(Maintenance { store, policies; upkeep: upkeep, running: Default::default() })
        });

        let details = json!({ "version": env!("CARGO_PKG_VERSION") });
        store.note(Event { details, ..Event::new("gateway", "started") });
        services.spawn(services.clone().sync_forever(client));
        services.spawn(services.maintenance.clone().clean_forever());
        services.spawn(manager.reconcile_forever());
        services.spawn(tracker.track_forever());
        if !services.is_local() {
            services
                .spawn(crate::sessions::status::publish_forever(backend.clone(), store.clone()));
        }
        if let Some(verdicts) = backend.take_verdicts() {
            tokio::spawn(record_verdicts(store, verdicts));
        }
        services
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(work));
    }

    async fn sync_forever(self: Arc<Self>, client: Arc<BrowserClient>) {
        let interval = Duration::from_secs(if self.is_local() { 2 } else { 5 });
        loop {
            let _ = self.history.sync().await;
            self.refusals.close_window(false);
            client.close_idle_links();
            sleep(interval).await;
        }
    }

    /// Whether sessions live and die with this process.
    pub fn is_local(&self) -> bool {
        self.backend.placement() == Placement::Local
    }

    /// Ends whatever cannot outlive this process, and writes what is left to record.
    pub async fn shut_down(&self) {
        self.stop.cancel();
        let _ = timeout(COPY_DEADLINE, Box::pin(self.finish_copies())).await;
        let _ = timeout(STOP_DEADLINE, self.history.interrupt_all()).await;
        self.backend.shut_down().await;
        self.flush().await;
    }

    /// A local browser goes with this process, and has writes and files that nobody was told of.
    async fn finish_copies(&self) {
        if self.is_local() {
            let (live, nobody) =
                (self.backend.list().await.unwrap_or_default(), Identity::default());
            join_all(live.iter().map(|session| self.recorder.flush(session, &nobody))).await;
        }
        self.recorder.activity.all_copied().await;
    }

    /// Writes the events that nobody has waited for.
    pub async fn flush(&self) {
        self.refusals.close_window(true);
        let _ = timeout(STOP_DEADLINE, self.store.flush()).await;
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
