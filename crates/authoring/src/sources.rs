//! Where local mode's policies come from, and following those files as they change.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use cloche_egress::Blocklists;
use cloche_policy::{Grant, Policy};
use cloche_process::say;
use tokio::time::sleep;

use crate::{Files, explain};

const POLL: Duration = Duration::from_millis(300);

pub struct Sources {
    pub of_flags: Option<Policy>,
    pub paths: Vec<PathBuf>,
    /// Whether sessions share a Chrome with its user.
    pub is_attached: bool,
}

/// What tells one version of each file from the next.
pub type Versions = Vec<Option<(u64, u64, i64, i64)>>;

impl Sources {
    pub fn versions(&self) -> Versions {
        let files = self.paths.iter().map(|path| path.metadata().ok());
        files.map(|file| file.map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec()))).collect()
    }

    pub fn read(&self) -> anyhow::Result<Files> {
        let mut files = Files::default();
        if let Some(policy) = self.of_flags.clone() {
            files.add(policy, "--allow, --egress, --actions or --grant")?;
        }
        for path in &self.paths {
            files.add_file(path, Files::parse(path)?)?;
        }
        ensure!(!files.policies.is_empty(), "no --policy file holds a BrowserPolicy");
        if let Some(need) = files.policies.iter().flat_map(|it| files.missing_secrets(it)).next() {
            bail!("{need}. Add that Secret to a --policy file");
        }
        for policy in files.policies.iter().filter(|_| self.is_attached) {
            for grant in [Grant::Diagnostics, Grant::RawCdp] {
                ensure!(
                    policy.check_grant(grant).is_err(),
                    "policy {:?} grants {grant:?}, which could see your own tabs. Remove that grant, or --cdp-url",
                    policy.name
                );
            }
        }
        for name in &files.with_pod {
            say(format_args!("Note: spec.pod of policy {name:?} applies only in a cluster."));
        }
        Ok(files)
    }

    /// Gives `replace` each later version that is valid as a whole. It never returns.
    pub async fn follow(self, mut known: Versions, replace: impl Fn(Files)) {
        let mut last = known.clone();
        loop {
            sleep(POLL).await;
            // Half of a file may be a valid policy, and a wider one.
            let is_settled = std::mem::replace(&mut last, self.versions()) == last;
            if !is_settled || last == known {
                continue;
            }
            known.clone_from(&last);
            let read = async {
                let files = self.read()?;
                load_blocklists(&files).await.map(|_| files)
            };
            match read.await {
                Ok(files) => {
                    let policies = files.policies.clone();
                    replace(files);
                    say("The policy files have changed, and are reloaded.");
                    policies.iter().for_each(explain);
                }
                Err(error) => say(format_args!(
                    "The policy files have changed, and the old policies stay: {error:#}"
                )),
            }
        }
    }
}

pub async fn load_blocklists(files: &Files) -> anyhow::Result<Blocklists> {
    let blocklists = Blocklists::local(files.config_maps.clone());
    for policy in files.policies.iter().filter(|it| !it.egress.deny_from.is_empty()) {
        say(format_args!("Loading the blocklists of policy {:?}…", policy.name));
        blocklists.follow(policy).loaded().await.map_err(|problem| anyhow!(problem))?;
    }
    Ok(blocklists)
}
