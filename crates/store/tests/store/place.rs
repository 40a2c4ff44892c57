//! Where a test's store is.

use cloche_store::{Bucket, Servers, Store, Trail, Verdict};
use cloche_testkit::servers::{Postgres, S3};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};
use tempfile::TempDir;

pub const KEY: &str = "the-key-of-the-stored-samples-0001";

pub struct Place {
    pub folder: TempDir,
    pub database: Option<String>,
    pub bucket: Option<Vec<(&'static str, String)>>,
}

/// An empty one on SQLite with a folder, and one on PostgreSQL with a bucket.
pub async fn places() -> [Place; 2] {
    let bucket = Some(S3::shared().env());
    [Place::new(None), Place { bucket, ..Place::new(Some(Postgres::shared().database())) }]
}

impl Place {
    pub fn new(database: Option<String>) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), database, bucket: None }
    }

    /// Each is a replica of its own.
    pub async fn open(&self) -> Store {
        self.open_under(KEY).await.unwrap()
    }

    pub async fn open_under(&self, keys: &str) -> Result<Store, cloche_store::Error> {
        let bucket = self.bucket.as_ref().map(|variables| {
            let owned = variables.iter().map(|(name, value)| (name.to_string(), value.clone()));
            Bucket::new(&variables[0].1, owned).unwrap()
        });
        let database = self.database.as_ref().map(|url| url.parse().unwrap());
        Store::open_with(self.folder.path(), keys.parse()?, Servers { database, bucket }).await
    }

    pub async fn trail(&self) -> Trail {
        let url = self.database.as_ref().map(|url| url.parse().unwrap());
        Trail::open(self.folder.path(), url.as_ref()).await.unwrap()
    }

    pub async fn verify(&self, keys: &str) -> Verdict {
        self.trail().await.verify(&keys.parse().unwrap()).await.unwrap()
    }

    /// What someone who has the database, and not its key, can do.
    pub async fn sql(&self, statements: &str) {
        if let Some(url) = &self.database {
            Postgres::psql(url, statements);
            return;
        }
        let options = SqliteConnectOptions::new().filename(self.folder.path().join("cloche.db"));
        let mut database = options.connect().await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut database).await.unwrap();
        database.close().await.unwrap();
    }

    /// The sealed files, as they lie.
    pub fn files(&self) -> Vec<Vec<u8>> {
        if let Some(variables) = &self.bucket {
            return S3::shared().objects(&variables[0].1);
        }
        let entries = std::fs::read_dir(self.folder.path().join("artifacts")).unwrap();
        entries.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect()
    }
}
