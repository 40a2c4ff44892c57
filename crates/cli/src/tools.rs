//! The flags of the one path, for every command that serves calls.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use cloche_agent::Models;
use cloche_policy::Span;
use cloche_services::approvals::{Webhook, WebhookFormat};
use cloche_services::maintenance::Upkeep;
use cloche_services::sites::Sites;
use cloche_services::{Services, Settings};
use cloche_sessions::Backend;
use cloche_store::{Retention, Store};
use cloche_tools::{Profile, Tools};
use url::Url;

use crate::models::ModelArgs;
use crate::store::StoreArgs;

const MIN_WEBHOOK_SECRET_CHARS: usize = 16;

#[derive(clap::Args)]
pub struct ToolsArgs {
    /// Which tools to list: default or full
    #[arg(long, env = "CLOCHE_TOOL_PROFILE", value_name = "PROFILE", default_value = "default")]
    tool_profile: Profile,
    /// A folder of YAML files that fix the site helpers' sites, or add some
    #[arg(long, env = "CLOCHE_SITES_DIR", value_name = "DIR")]
    sites_dir: Option<PathBuf>,
    #[command(flatten)]
    pub store: StoreArgs,
    /// How long audit events and ended sessions are kept: a span, such as 10y, or forever
    #[arg(long, env = "CLOCHE_AUDIT_RETENTION", value_name = "SPAN", default_value = "2160h")]
    #[arg(value_parser = retention)]
    audit_retention: Duration,
    /// How long screenshots, PDFs, downloads, ended approvals, jobs, recorded steps and sessions'
    /// saved states are kept
    #[arg(long, env = "CLOCHE_ARTIFACT_RETENTION", value_name = "SPAN", default_value = "168h")]
    artifact_retention: Span,
    /// How long copies of staged files are kept
    #[arg(long, env = "CLOCHE_UPLOAD_RETENTION", value_name = "SPAN", default_value = "24h")]
    upload_retention: Span,
    /// How long the pictures of recorded steps are kept
    #[arg(long, env = "CLOCHE_PICTURE_RETENTION", value_name = "SPAN", default_value = "24h")]
    picture_retention: Span,
    /// How long after it was saved a login may be loaded
    #[arg(long, env = "CLOCHE_AUTH_MAX_AGE", value_name = "SPAN", default_value = "720h")]
    auth_max_age: Span,
    /// How many MiB of files are kept for each policy. Past that, its oldest go
    #[arg(long, env = "CLOCHE_ARTIFACT_MIB", value_name = "MIB", default_value_t = 512)]
    artifact_mib: u32,
    /// How often what is old is removed
    #[arg(long, env = "CLOCHE_CLEANUP_INTERVAL", value_name = "SPAN", default_value = "1h")]
    cleanup_interval: Span,
    /// Where to announce each approval, and each request for a person
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_URL", value_name = "URL", hide_env_values = true)]
    #[arg(value_parser = cloche_policy::web_url)]
    approval_webhook_url: Option<Url>,
    /// json is signed, and needs a secret. slack is what Slack's incoming webhooks take
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_FORMAT", value_name = "FORMAT")]
    #[arg(value_parser = ["json", "slack"], default_value = "json")]
    approval_webhook_format: String,
    /// What signs the webhook. Prefer the variable or the file
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_SECRET", value_name = "SECRET")]
    #[arg(hide_env_values = true)]
    approval_webhook_secret: Option<String>,
    /// A file that holds the webhook's secret
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_SECRET_FILE", value_name = "FILE")]
    #[arg(conflicts_with = "approval_webhook_secret")]
    approval_webhook_secret_file: Option<PathBuf>,
    #[command(flatten)]
    models: ModelArgs,
}

/// Unlike a [`Span`], it may be longer than a year.
fn retention(text: &str) -> Result<Duration, &'static str> {
    match text.trim().to_lowercase().as_str() {
        "forever" => Ok(Duration::MAX),
        span => (humantime::parse_duration(span).ok().filter(|it| it.as_millis() > 0))
            .ok_or("write a length of time, such as 2160h or 10y, or forever"),
    }
}

/// All that the tools need but browsers.
pub struct Opened {
    store: Store,
    settings: Settings,
    profile: Profile,
    models: Arc<Models>,
}

impl Opened {
    pub fn start(self, backend: Arc<dyn Backend>) -> (Tools, Arc<Models>) {
        (Tools::new(Services::start(backend, self.store, self.settings), self.profile), self.models)
    }
}

impl ToolsArgs {
    pub async fn open(self, data_dir: Option<&Path>) -> anyhow::Result<Opened> {
        let webhook = self.webhook()?;
        let models = self.models.models()?;
        let store = self.store.open(data_dir).await?;
        // Files are kept in the background, where a wrong bucket would go unnoticed.
        if self.store.has_bucket()
            && let Err(cause) = store.ping().await
        {
            tracing::error!(%cause, "no file will outlive its session until this is fixed");
        }
        let retention = Retention {
            events: self.audit_retention,
            artifacts: self.artifact_retention.duration(),
            uploads: self.upload_retention.duration(),
            pictures: self.picture_retention.duration(),
        };
        let upkeep = Upkeep {
            retention,
            auth_max_age: self.auth_max_age.duration(),
            interval: self.cleanup_interval.duration(),
            artifact_bytes_per_policy: u64::from(self.artifact_mib) << 20,
        };
        let sites = Sites::load(self.sites_dir.as_deref())
            .map_err(|failure| anyhow!("cannot use --sites-dir: {}", failure.message))?;
        let settings = Settings { upkeep, webhook, sites, vision: Some(models.clone()) };
        Ok(Opened { store, settings, profile: self.tool_profile, models })
    }

    fn webhook(&self) -> anyhow::Result<Option<Webhook>> {
        let Some(url) = &self.approval_webhook_url else { return Ok(None) };
        let format = match self.approval_webhook_format.as_str() {
            "slack" => WebhookFormat::Slack,
            _ => WebhookFormat::Signed(self.webhook_secret()?.into()),
        };
        Ok(Some(Webhook::new(url.clone(), format).context("cannot set up the webhook")?))
    }

    fn webhook_secret(&self) -> anyhow::Result<String> {
        let secret = match (&self.approval_webhook_secret, &self.approval_webhook_secret_file) {
            (Some(secret), _) => encoding_rs::UTF_8.decode(secret.as_bytes()).0.into_owned(),
            (None, Some(path)) => cloche_store::read_text(path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            (None, None) => bail!("a webhook must be signed. Set CLOCHE_APPROVAL_WEBHOOK_SECRET"),
        };
        let secret = secret.trim();
        ensure!(
            secret.len() >= MIN_WEBHOOK_SECRET_CHARS,
            "the webhook's secret needs {MIN_WEBHOOK_SECRET_CHARS} characters or more"
        );
        Ok(secret.to_owned())
    }
}
