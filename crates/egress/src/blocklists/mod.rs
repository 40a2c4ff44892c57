//! The blocklists that policies name, each loaded once and kept current while it is in use.

mod source;

use std::collections::HashMap;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::Values;
use cloche_policy::blocklist::{Blocklist, BlocklistSource};
use cloche_policy::{Host, Policy};
use futures::future::select_all;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use self::source::{Fault, Loader};

const POLL: Duration = Duration::from_secs(2);
const LOAD_DEADLINE: Duration = Duration::from_secs(120);
/// How long a list is kept after its last use.
const LINGER: Duration = Duration::from_secs(3600);

/// `None` until the first attempt to load it has ended.
type State = Option<Result<Arc<Blocklist>, String>>;
/// A namespace, and a source in it.
type Key = (String, BlocklistSource);

/// Clones share the lists. The default can load none.
#[derive(Clone, Default)]
pub struct Blocklists {
    loader: Arc<Loader>,
    lists: Arc<Mutex<HashMap<Key, Kept>>>,
}

struct Kept {
    state: watch::Sender<State>,
    last_used: Instant,
}

impl Blocklists {
    /// Any file of this machine, and the ConfigMaps of the policy files.
    pub fn local(config_maps: Values) -> Self {
        Self { loader: Arc::new(Loader::Local(Mutex::new((config_maps, 0)))), ..Self::default() }
    }

    /// For when the policy files have changed.
    pub fn replace_config_maps(&self, config_maps: Values) {
        if let Loader::Local(held) = &*self.loader {
            let mut held = held.lock();
            if held.0 != config_maps {
                *held = (config_maps, held.1 + 1);
            }
        }
    }

    /// The cluster's ConfigMaps, and the files in `folder`. A list that is loaded outlasts a
    /// silent API server by `stale_after`.
    pub fn cluster(client: kube::Client, folder: Option<PathBuf>, stale_after: Duration) -> Self {
        Self {
            loader: Arc::new(Loader::Cluster { client, folder, stale_after }),
            ..Self::default()
        }
    }

    /// The policy's lists, which stay loaded and current while the result lives.
    pub fn follow(&self, policy: &Policy) -> Followed {
        let follow = |source: &BlocklistSource| {
            let mut lists = self.lists.lock();
            let kept = lists.entry((policy.namespace.clone(), source.clone()));
            let kept = kept.or_insert_with_key(|key| {
                let state = watch::Sender::new(None);
                tokio::spawn(self.clone().keep_current(key.clone(), state.clone()));
                Kept { state, last_used: Instant::now() }
            });
            kept.last_used = Instant::now();
            (source.clone(), kept.state.subscribe())
        };
        let lists = policy.egress.deny_from.iter().map(follow).collect();
        Followed { policy: policy.name.clone(), lists }
    }

    async fn keep_current(self, key: Key, state: watch::Sender<State>) {
        let (namespace, source) = &key;
        let (mut version, mut confirmed) = (None, Instant::now());
        while self.is_in_use(&key) {
            match self.loader.load_if_changed(namespace, source, &mut version).await {
                Ok(loaded) => {
                    confirmed = Instant::now();
                    if let Some(list) = loaded {
                        let (entries, skipped) = (list.entries(), list.skipped());
                        tracing::info!(%source, entries, skipped, "blocklist loaded");
                        state.send_replace(Some(Ok(Arc::new(list))));
                    }
                }
                Err(Fault { grace, .. })
                    if confirmed.elapsed() < grace && state.borrow().is_some() => {}
                Err(Fault { problem, .. }) => {
                    if !matches!(&*state.borrow(), Some(Err(known)) if *known == problem) {
                        tracing::error!(%source, problem, "a blocklist cannot be loaded");
                        state.send_replace(Some(Err(problem)));
                    }
                }
            }
            sleep(POLL).await;
        }
    }

    /// Forgets the list if it is not.
    fn is_in_use(&self, key: &Key) -> bool {
        let mut lists = self.lists.lock();
        let used = |kept: &Kept| !kept.state.is_closed() || kept.last_used.elapsed() < LINGER;
        lists.get(key).is_some_and(used) || lists.remove(key).is_none()
    }
}

/// One policy's blocklists.
pub struct Followed {
    policy: String,
    lists: Vec<(BlocklistSource, watch::Receiver<State>)>,
}

impl Followed {
    /// Each list as it is now, in the policy's order. The error names one that cannot be loaded.
    pub async fn loaded(&mut self) -> Result<Vec<Arc<Blocklist>>, String> {
        let mut loaded = Vec::new();
        for (index, (source, state)) in self.lists.iter_mut().enumerate() {
            let tried = timeout(LOAD_DEADLINE, state.wait_for(Option::is_some)).await;
            let list = tried.ok().and_then(|state| state.ok()?.clone());
            let list = list.unwrap_or_else(|| Err("it is still being read".to_owned()));
            loaded.push(list.map_err(|problem| {
                format!(
                    "policy {:?} reaches nothing until egress.denyFrom[{index}] ({source}) can be \
                     loaded: {problem}.",
                    self.policy
                )
            })?);
        }
        Ok(loaded)
    }

    /// Refuses a host that a list holds, by its name or by an address that it resolved to.
    pub async fn check(&mut self, host: &Host, addresses: &[IpAddr]) -> Result<(), String> {
        let holds = |list: &Arc<Blocklist>| {
            list.holds(host) || addresses.iter().any(|ip| list.holds(&Host::Ip(ip.to_canonical())))
        };
        match self.loaded().await?.iter().position(holds) {
            None => Ok(()),
            Some(index) => Err(format!(
                "{host} is refused by the blocklist egress.denyFrom[{index}] of policy {:?}.",
                self.policy
            )),
        }
    }

    /// Waits until a list differs from what was last checked.
    pub(crate) async fn changed(&mut self) {
        if self.lists.is_empty() {
            return std::future::pending().await;
        }
        let _ = select_all(self.lists.iter_mut().map(|(_, state)| Box::pin(state.changed()))).await;
    }
}
