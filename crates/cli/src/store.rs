//! The flags of the store and of the one path, for every command that serves calls.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use cloche_policy::Span;
use cloche_store::{Bucket, DatabaseUrl, Keys, Retention, Servers, Store};
use cloche_tools::{Profile, Settings, Sites, Upkeep, Webhook};
use url::Url;

const MIN_WEBHOOK_SECRET_CHARS: usize = 16;

#[derive(clap::Args)]
pub struct KeyArgs {
    /// Encryption keys, parted by commas, the current one first. Prefer the variable or the file
    #[arg(long, env = "CLOCHE_ENCRYPTION_KEY", value_name = "KEYS", hide_env_values = true)]
    encryption_key: Option<String>,
    /// A file of encryption keys, one a line. The default is made in the data folder on first run
    #[arg(long, env = "CLOCHE_ENCRYPTION_KEY_FILE", value_name = "FILE")]
    #[arg(conflicts_with = "encryption_key")]
    encryption_key_file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct DatabaseArgs {
    /// PostgreSQL, in place of SQLite in the data folder. Prefer the variable or the file
    #[arg(long, env = "CLOCHE_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// A file that holds PostgreSQL's URL
    #[arg(long, env = "CLOCHE_DATABASE_URL_FILE", value_name = "FILE")]
    #[arg(conflicts_with = "database_url")]
    database_url_file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct StoreArgs {
    #[command(flatten)]
    pub keys: KeyArgs,
    #[command(flatten)]
    pub database: DatabaseArgs,
    /// s3://BUCKET/PREFIX, in place of the data folder, for files. It goes by the AWS_* variables
    #[arg(long, env = "CLOCHE_ARTIFACTS_URL", value_name = "URL", hide_env_values = true)]
    artifacts_url: Option<String>,
}

#[derive(clap::Args)]
pub struct ToolsArgs {
    /// Which tools to list: default or full
    #[arg(long, env = "CLOCHE_TOOL_PROFILE", value_name = "PROFILE", default_value = "default")]
    tool_profile: Profile,
    /// A folder of YAML files that mend the site helpers' sites, or add some
    #[arg(long, env = "CLOCHE_SITES_DIR", value_name = "DIR")]
    sites_dir: Option<PathBuf>,
    #[command(flatten)]
    pub store: StoreArgs,
    /// How long audit events and ended sessions are kept
    #[arg(long, env = "CLOCHE_AUDIT_RETENTION", value_name = "SPAN", default_value = "2160h")]
    audit_retention: Span,
    /// How long screenshots, PDFs, downloads and ended approvals are kept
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
    /// Where to announce each approval. Needs a secret
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_URL", value_name = "URL", hide_env_values = true)]
    #[arg(value_parser = cloche_policy::web_url)]
    approval_webhook_url: Option<Url>,
    /// What signs the webhook. Prefer the variable or the file
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_SECRET", value_name = "SECRET")]
    #[arg(hide_env_values = true)]
    approval_webhook_secret: Option<String>,
    /// A file that holds the webhook's secret
    #[arg(long, env = "CLOCHE_APPROVAL_WEBHOOK_SECRET_FILE", value_name = "FILE")]
    #[arg(conflicts_with = "approval_webhook_secret")]
    approval_webhook_secret_file: Option<PathBuf>,
}

/// Where the store, and the key that is made on first run, are.
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn find(given: Option<&Path>) -> anyhow::Result<Self> {
        let absolute =
            |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let users =
            absolute("XDG_DATA_HOME").or_else(|| Some(absolute("HOME")?.join(".local/share")));
        let folder = given.map(Path::to_owned).or(users.map(|it| it.join("cloche")));
        folder.map(Self).context("there is no HOME to keep data in. Give --data-dir")
    }

    pub fn store(&self) -> PathBuf {
        self.0.join("store")
    }

    pub fn key_file(&self) -> PathBuf {
        self.0.join("encryption.key")
    }

    /// For errors: where the store is, and the flag that says so.
    pub fn describe(&self, url: Option<&DatabaseUrl>) -> String {
        match url {
            Some(url) => format!("{url} (see --database-url)"),
            None => format!("{} (see --data-dir)", self.0.display()),
        }
    }

    fn make(&self) -> std::io::Result<()> {
        use std::os::unix::fs::DirBuilderExt;
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.0)
    }
}

pub fn read_keys(path: &Path) -> anyhow::Result<Keys> {
    let read = || anyhow::Ok(std::fs::read_to_string(path)?.parse()?);
    read().with_context(|| format!("cannot use the encryption keys in {}", path.display()))
}

impl KeyArgs {
    pub fn given(&self) -> anyhow::Result<Option<Keys>> {
        match (&self.encryption_key, &self.encryption_key_file) {
            (Some(keys), _) => Ok(Some(keys.parse().context("cannot use CLOCHE_ENCRYPTION_KEY")?)),
            (None, path) => path.as_deref().map(read_keys).transpose(),
        }
    }
}

impl DatabaseArgs {
    /// Not parsed by clap, whose errors would repeat the password.
    pub fn url(&self) -> anyhow::Result<Option<DatabaseUrl>> {
        let text = match (&self.database_url, &self.database_url_file) {
            (Some(text), _) => text.clone(),
            (None, Some(path)) => std::fs::read_to_string(path)
                .context("cannot read the file that --database-url-file names")?,
            (None, None) => return Ok(None),
        };
        Ok(Some(text.parse().context("cannot use the database's URL")?))
    }
}

impl StoreArgs {
    pub async fn open(&self, data_dir: Option<&Path>) -> anyhow::Result<Store> {
        let (given, folder) = (self.keys.given()?, DataFolder::find(data_dir)?);
        let (database, bucket) = (self.database.url()?, self.bucket()?);
        ensure!(
            database.is_none() || given.is_some(),
            "all that share a database need the same key, so none is made. Set \
             CLOCHE_ENCRYPTION_KEY to the output of `openssl rand -base64 32`"
        );
        let place = folder.describe(database.as_ref());
        folder.make().map_err(|cause| {
            anyhow!("cannot use the store in {}: {cause}", folder.describe(None))
        })?;
        let store = async {
            let keys = given.map_or_else(|| Keys::read_or_make(&folder.key_file()), Ok)?;
            Store::open_with(&folder.store(), keys, Servers { database, bucket }).await
        };
        store.await.map_err(|cause| anyhow!("cannot use the store in {place}: {cause}"))
    }

    fn bucket(&self) -> anyhow::Result<Option<Bucket>> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let bucket = self.artifacts_url.as_deref().map(|url| Bucket::new(url, variables));
        bucket.transpose().context("cannot use --artifacts-url")
    }
}

impl ToolsArgs {
    pub async fn open(self, data_dir: Option<&Path>) -> anyhow::Result<(Store, Settings)> {
        let webhook = self.webhook()?;
        let store = self.store.open(data_dir).await?;
        // Files are kept in the background, where a wrong bucket would go unnoticed.
        if self.store.artifacts_url.is_some()
            && let Err(cause) = store.ping().await
        {
            tracing::error!(%cause, "no file will outlive its session until this is mended");
        }
        let retention = Retention {
            events: self.audit_retention.duration(),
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
            .map_err(|failure| anyhow::anyhow!("cannot use --sites-dir: {}", failure.message))?;
        Ok((store, Settings { profile: self.tool_profile, upkeep, webhook, sites }))
    }

    fn webhook(&self) -> anyhow::Result<Option<Webhook>> {
        let Some(url) = &self.approval_webhook_url else { return Ok(None) };
        let secret = match (&self.approval_webhook_secret, &self.approval_webhook_secret_file) {
            (Some(secret), _) => secret.clone(),
            (None, Some(path)) => std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            (None, None) => bail!("a webhook must be signed. Set CLOCHE_APPROVAL_WEBHOOK_SECRET"),
        };
        let secret = secret.trim_start_matches('\u{feff}').trim();
        ensure!(
            secret.len() >= MIN_WEBHOOK_SECRET_CHARS,
            "the webhook's secret needs {MIN_WEBHOOK_SECRET_CHARS} characters or more"
        );
        Ok(Some(Webhook::new(url.clone(), secret).context("cannot set up the webhook")?))
    }
}
