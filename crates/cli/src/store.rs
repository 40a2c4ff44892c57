//! The flags of the store, and opening it.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use cloche_store::{Bucket, DataFolder, DatabaseUrl, Keys, Servers, Store, Trail, read_text};

#[derive(clap::Args)]
pub struct KeyArgs {
    /// Encryption keys, separated by commas, the current one first. Prefer the variable or the file
    #[arg(long, env = "CLOCHE_ENCRYPTION_KEY", value_name = "KEYS", hide_env_values = true)]
    encryption_key: Option<String>,
    /// A file of encryption keys, one a line [default: made in the data folder on first run]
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

pub fn read_keys(path: &Path) -> anyhow::Result<Keys> {
    let read = || anyhow::Ok(read_text(path)?.parse()?);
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
            (None, Some(path)) => {
                read_text(path).context("cannot read the file that --database-url-file names")?
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(text.parse().context("cannot use the database's URL")?))
    }

    /// Also says where it is.
    pub async fn trail(&self, data_dir: Option<&Path>) -> anyhow::Result<(Trail, String)> {
        let (folder, url) = (DataFolder::find(data_dir)?, self.url()?);
        let place = folder.describe(url.as_ref());
        let trail = Trail::open(&folder.store(), url.as_ref()).await.map_err(unreadable(&place))?;
        Ok((trail, place))
    }
}

pub fn unreadable(place: &str) -> impl Fn(cloche_store::Error) -> anyhow::Error {
    move |cause| anyhow!("cannot read a store in {place}: {cause}")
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

    pub fn has_bucket(&self) -> bool {
        self.artifacts_url.is_some()
    }

    fn bucket(&self) -> anyhow::Result<Option<Bucket>> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let bucket = self.artifacts_url.as_deref().map(|url| Bucket::new(url, variables));
        bucket.transpose().context("cannot use --artifacts-url")
    }
}
