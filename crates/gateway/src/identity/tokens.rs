//! Bearer tokens that the gateway is given: one from a flag, and the rest from a file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cloche_policy::identity::{Identity, Reach, Role};
use tokio::io::AsyncReadExt;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::timeout;

use super::token_file::{self, Holders, MAX_BYTES};
use super::{Fingerprint, SetupError, fingerprint, signed_in};

const FRESH_FOR: Duration = Duration::from_secs(1);
const READ_DEADLINE: Duration = Duration::from_secs(10);

/// Tokens are looked up by their hash, so the time that a look-up takes says nothing of them.
#[derive(Default)]
pub struct Tokens {
    single: Option<(Fingerprint, Identity)>,
    file: Option<Mutex<TokenFile>>,
}

struct TokenFile {
    path: PathBuf,
    /// None for a pipe, which can be read only once.
    read_at: Option<Instant>,
    holders: Result<Holders, String>,
}

impl Tokens {
    /// `single` is an admin's. `file` is read again as it changes.
    pub async fn load(single: Option<&str>, file: Option<PathBuf>) -> Result<Self, SetupError> {
        let mut tokens = Self::default();
        if let Some(token) = single.map(str::trim) {
            token_file::check(token).map_err(SetupError)?;
            let reach = vec![Reach { role: Role::Admin, namespace: None, policy: None }];
            tokens.single = Some((fingerprint(token), signed_in("token:default".into(), reach)));
        }
        if let Some(path) = file {
            let holders = read(&path).await.map_err(SetupError)?;
            // Otherwise a line that seems to confine the token would do nothing.
            if tokens.single.as_ref().is_some_and(|(token, _)| holders.contains_key(token)) {
                let problem = "the token of --token is also in --token-file. Keep one";
                return Err(SetupError(problem.into()));
            }
            let read_at = path.is_file().then(Instant::now);
            tokens.file = Some(Mutex::new(TokenFile { path, read_at, holders: Ok(holders) }));
        }
        Ok(tokens)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.single.is_none() && self.file.is_none()
    }

    /// Whether some holder could approve a write of some other.
    pub(super) async fn have_an_approver(&self) -> bool {
        let mut all = Vec::from_iter(self.single.iter().map(|(_, holder)| holder.clone()));
        if let Some(file) = &self.file {
            all.extend(file.lock().await.holders.iter().flat_map(Holders::values).cloned());
        }
        let approves = |it: &&Identity| it.reach.iter().any(|reach| reach.role >= Role::Operator);
        all.iter().filter(approves).any(|approver| all.iter().any(|it| it.name != approver.name))
    }

    pub(super) async fn holder(&self, token: &Fingerprint) -> Option<Identity> {
        if let Some((_, holder)) = self.single.as_ref().filter(|(single, _)| single == token) {
            return Some(holder.clone());
        }
        self.fresh_file().await?.holders.as_ref().ok()?.get(token).cloned()
    }

    /// With the roles of all the tokens that have this name.
    pub(super) async fn named(&self, name: &str) -> Option<Identity> {
        let file = self.fresh_file().await;
        let listed = file.iter().flat_map(|file| &file.holders).flat_map(Holders::values);
        let all = listed.chain(self.single.iter().map(|(_, holder)| holder));
        let reach =
            Vec::from_iter(all.filter(|it| it.name == name).flat_map(|it| it.reach.clone()));
        (!reach.is_empty()).then(|| signed_in(name.to_owned(), reach))
    }

    async fn fresh_file(&self) -> Option<MutexGuard<'_, TokenFile>> {
        let mut file = self.file.as_ref()?.lock().await;
        if file.read_at.is_some_and(|at| at.elapsed() >= FRESH_FOR) {
            file.read_again().await;
        }
        Some(file)
    }
}

impl TokenFile {
    /// A broken file lets nobody in: the edit that broke it may have been meant to revoke a token.
    async fn read_again(&mut self) {
        let holders = read(&self.path).await;
        match &holders {
            _ if holders == self.holders => {}
            Ok(holders) => tracing::info!(tokens = holders.len(), "the token file has changed"),
            Err(cause) => {
                tracing::error!(%cause, "every token of the file is refused until it is mended")
            }
        }
        (self.holders, self.read_at) = (holders, Some(Instant::now()));
    }
}

async fn read(path: &Path) -> Result<Holders, String> {
    let mut bytes = Vec::new();
    let reading = async {
        let file = tokio::fs::File::open(path).await?;
        file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await
    };
    let read = timeout(READ_DEADLINE, reading).await.unwrap_or_else(|late| Err(late.into()));
    read.map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    token_file::parse(&bytes).map_err(|problem| format!("{}: {problem}", path.display()))
}
