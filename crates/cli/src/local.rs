//! The flags that give local mode its policies and its browsers.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use cloche_authoring::{Files, Sources, Versions, explain, load_blocklists};
use cloche_backends::{LocalBackend, LocalConfig, LocalOptions};
use cloche_browser::CdpUrl;

use cloche_policy::{ActionMode, AllowRule, EgressMode, Grant, NamePattern, Policy};
use cloche_process::say;
use cloche_sessions::{PolicySource, Sandbox, SessionControl};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::network::NetworkArgs;
use crate::queue::QueueArgs;
use crate::tools::{Opened, ToolsArgs};

const ATTACHED: &str = "Each session is a context of its own there, without your logins. Weaker than a \
    browser that Cloche starts: WebRTC and DNS can leave directly, the guard can miss a write, and \
    any program on this machine can drive it. See docs/scripts.md.";

#[derive(Clone, Copy, PartialEq)]
pub enum Callers {
    One,
    Many,
}

#[derive(clap::Args)]
pub struct LocalArgs {
    /// A YAML file of BrowserPolicy documents, and of the Secrets that they use. It is read again
    /// when it changes. Repeatable
    #[arg(long, env = "CLOCHE_POLICY", value_name = "FILE", value_delimiter = ',')]
    policy: Vec<PathBuf>,
    /// A host that the policy "default" reaches, on ports 80 and 443 unless told. Repeatable
    #[arg(long, env = "CLOCHE_ALLOW", value_name = "HOST[:PORT]", value_delimiter = ',')]
    allow: Vec<AllowRule>,
    /// For the policy "default": enforce, or audit to record unlisted hosts and let them through
    #[arg(long, env = "CLOCHE_EGRESS_MODE", value_name = "MODE")]
    egress: Option<EgressMode>,
    /// For the policy "default": read-only, no-writes, confirm (writes wait for you; the default) or allow
    #[arg(long, env = "CLOCHE_ACTIONS", value_name = "MODE")]
    actions: Option<ActionMode>,
    /// A grant for the policy "default": evaluate, uploads, downloads, storage, diagnostics or
    /// rawcdp. Repeatable
    #[arg(long, env = "CLOCHE_GRANT", value_delimiter = ',')]
    grant: Vec<Grant>,
    /// Where the store and the sessions' files are kept [default for the store: $XDG_DATA_HOME/cloche]
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The Chromium or Chrome to run [default: the headless shell, or else any on the PATH. With none, Cloche gets one]
    #[arg(long, env = "CLOCHE_CHROMIUM", value_name = "PATH")]
    chromium: Option<PathBuf>,
    /// Where to download Chrome for Testing from, in place of Google's own address
    #[arg(long, env = "CLOCHE_CHROMIUM_MIRROR", value_name = "URL", hide_env_values = true)]
    chromium_mirror: Option<Url>,
    /// Work in a Chrome that runs on this machine, such as http://127.0.0.1:9222, and start none
    #[arg(long, env = "CLOCHE_CDP_URL", value_name = "URL")]
    cdp_url: Option<CdpUrl>,
    /// How many browsers to keep started, so that a session opens at once. `cloche mcp` replaces
    /// one only while no session has a browser
    #[arg(long, env = "CLOCHE_WARM_BROWSERS", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=32))]
    warm_browsers: u8,
    #[command(flatten)]
    queue: QueueArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl LocalArgs {
    pub fn policies(&self) -> anyhow::Result<(Files, Versions)> {
        let sources = self.sources();
        let versions = sources.versions();
        Ok((sources.read()?, versions))
    }

    fn sources(&self) -> Sources {
        let by_flags = !self.allow.is_empty()
            || self.egress.is_some()
            || self.actions.is_some()
            || !self.grant.is_empty();
        let of_flags = (by_flags || self.policy.is_empty()).then(|| self.policy_of_flags());
        Sources { of_flags, paths: self.policy.clone(), is_attached: self.cdp_url.is_some() }
    }

    fn policy_of_flags(&self) -> Policy {
        let mut policy =
            Policy { name: "default".into(), namespace: "default".into(), ..Policy::default() };
        policy.egress.mode = self.egress.unwrap_or_default();
        policy.egress.allow = self.allow.clone();
        policy.actions.mode = self.actions.unwrap_or(ActionMode::Confirm);
        policy.actions.grants = self.grant.clone();
        policy.auth_profiles = vec![NamePattern::any()];
        policy.proxy_personas = vec![NamePattern::any()];
        // Whoever passes flags sits at the MCP client too.
        (policy.approvals.elicitation, policy.approvals.hosts) = (true, true);
        policy
    }

    /// The store is opened while the first browser starts.
    pub async fn start(
        &self,
        (files, versions): (Files, Versions),
        tools: ToolsArgs,
        gateway_port: u16,
        callers: Callers,
        stop: &CancellationToken,
    ) -> anyhow::Result<(Arc<LocalBackend>, Opened)> {
        cloche_process::seed_in_background();
        let blocklists = load_blocklists(&files).await?;
        let Files { policies, secrets, .. } = files;
        let (chromium, name) = match &self.cdp_url {
            // No child starts that program.
            Some(url) => {
                ("chromium".into(), format!("your {} on port {}", url.version().await?, url.port()))
            }
            None => {
                let found =
                    cloche_setup::chromium(self.chromium.as_deref(), self.chromium_mirror.as_ref());
                let found =
                    stop.run_until_cancelled(Box::pin(found)).await.context("interrupted")??;
                (found.clone(), found.display().to_string())
            }
        };
        let data_dir = self.data_dir.clone().unwrap_or_else(std::env::temp_dir);
        let unusable = format!("cannot keep sessions in {} (see --data-dir)", data_dir.display());
        let program = std::env::current_exe().context("cannot find the cloche binary")?;
        let config = LocalConfig {
            policies,
            secrets,
            blocklists,
            program,
            chromium,
            data_dir,
            gateway_port: Some(gateway_port),
        };
        let options = LocalOptions {
            warm_browsers: self.warm_browsers.into(),
            refills_only_when_idle: callers == Callers::One,
            queue: self.queue.limits(),
            cdp_url: self.cdp_url.as_ref().map(CdpUrl::to_string),
            network: self.network.read()?,
        };
        let backend = LocalBackend::start_with(config, options).await.context(unusable)?;
        let opened = tools.open(self.data_dir.as_deref()).await;
        match opened {
            Ok(_) => self.announce(&backend, &name),
            Err(_) => backend.shut_down().await,
        }
        let (backend, opened) = (Arc::new(backend), opened?);
        if !self.policy.is_empty() {
            let backend = backend.clone();
            let replace =
                move |it: Files| backend.replace_policies(it.policies, it.secrets, it.config_maps);
            tokio::spawn(self.sources().follow(versions, replace));
        }
        Ok((backend, opened))
    }

    fn announce(&self, backend: &LocalBackend, browser: &str) {
        let using = format!("Browser: {browser}");
        say(match backend.sandbox() {
            None => format!("{using}.\n  {ATTACHED}"),
            Some(Sandbox::None) => {
                format!("{using}, with its sandbox OFF, because this runs as root.")
            }
            _ => format!("{using}, in its sandbox."),
        });
        say("Local mode: the proxy holds pages to the policy, with no NetworkPolicy underneath.");
        backend.policies().iter().for_each(|policy| explain(policy));
    }
}
