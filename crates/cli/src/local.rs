//! The flags that give local mode its policies and its browsers.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use cloche_policy::{ActionMode, AllowRule, Grant, Policy};
use cloche_sessions::{Backend, LocalBackend, LocalConfig, Sandbox};

use crate::policy;
use crate::process::say;

#[derive(clap::Args)]
pub struct LocalArgs {
    /// A YAML file of BrowserPolicy documents. Repeatable
    #[arg(long, env = "CLOCHE_POLICY", value_name = "FILE", value_delimiter = ',')]
    policy: Vec<PathBuf>,
    /// A host that the policy "default" reaches, on ports 80 and 443 unless told. Repeatable
    #[arg(long, env = "CLOCHE_ALLOW", value_name = "HOST[:PORT]", value_delimiter = ',')]
    allow: Vec<AllowRule>,
    /// With "allow", the agent may click and type under the policy "default"
    #[arg(long, env = "CLOCHE_ACTIONS", value_name = "MODE")]
    actions: Option<ActionMode>,
    /// A grant for the policy "default": evaluate, uploads, downloads or storage. Repeatable
    #[arg(long, env = "CLOCHE_GRANT", value_delimiter = ',')]
    grant: Vec<Grant>,
    /// Where sessions keep their files while they live. The default is the temporary folder
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The Chromium or Chrome to run. The default is the headless shell, or else any on the PATH
    #[arg(long, env = "CLOCHE_CHROMIUM", value_name = "PATH")]
    chromium: Option<PathBuf>,
}

impl LocalArgs {
    pub fn policies(&self) -> anyhow::Result<Vec<Policy>> {
        let mut found = Vec::new();
        let by_flags = !self.allow.is_empty() || self.actions.is_some() || !self.grant.is_empty();
        if by_flags || self.policy.is_empty() {
            let mut policy = Policy { name: "default".into(), ..Policy::default() };
            policy.egress.allow = self.allow.clone();
            policy.namespace = "default".into();
            policy.actions.mode = self.actions.unwrap_or(ActionMode::Confirm);
            policy.actions.grants = self.grant.clone();
            found.push((policy, "--allow, --actions or --grant".to_owned()));
        }
        for path in &self.policy {
            for document in policy::read(path)? {
                let (policy, file) = (document.policy(), path.display().to_string());
                let name = &policy.name;
                let twin = found.iter().find(|(other, _)| other.name == *name);
                let first = twin.map_or("", |(_, source)| source);
                ensure!(
                    twin.is_none(),
                    "policy {name:?} comes from both {first} and {file}. Keep one"
                );
                if document.spec.pod.is_some() {
                    say(format_args!(
                        "Note: spec.pod of policy {name:?} applies only in a cluster."
                    ));
                }
                found.push((policy, file));
            }
        }
        Ok(found.into_iter().map(|(policy, _)| policy).collect())
    }

    pub async fn start(
        &self,
        policies: Vec<Policy>,
        gateway_port: Option<u16>,
    ) -> anyhow::Result<Arc<LocalBackend>> {
        let chromium = cloche_browser::find_chromium(self.chromium.as_deref())?;
        let data_dir = self.data_dir.clone().unwrap_or_else(std::env::temp_dir);
        let unusable = format!("cannot keep sessions in {} (see --data-dir)", data_dir.display());
        let using = format!("Browser: {}", chromium.display());
        let program = std::env::current_exe().context("cannot find the cloche binary")?;
        let config = LocalConfig { policies, program, chromium, data_dir, gateway_port };
        let backend = LocalBackend::start(config).await.context(unusable)?;
        say(match backend.sandbox() {
            Sandbox::None => format!("{using}, with its sandbox OFF, because this runs as root."),
            _ => format!("{using}, in its sandbox."),
        });
        say("Local mode: the proxy holds pages to the policy, with no NetworkPolicy underneath.");
        for policy in backend.policies() {
            say(format_args!("The {}", policy::summary(&policy)));
            if policy.egress.allow.is_empty() && policy.egress.direct.is_empty() {
                say(
                    "  To reach a site, add --allow HOST, or list it in the policy's egress.allow.",
                );
            }
            if policy.check_input().is_err() {
                say("  To click and type, add --actions allow, or set actions.mode: Allow.");
            }
        }
        Ok(Arc::new(backend))
    }
}
