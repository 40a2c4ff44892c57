//! The audit trail, and the store under it.

mod chain;
mod events;

use std::path::Path;

use cloche_testkit::Gateway;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

/// What someone who has the database, and not its key, can do.
pub async fn sql(data_dir: &Path, statements: &'static str) {
    let options = SqliteConnectOptions::new().filename(data_dir.join("store/cloche.db"));
    let mut database = options.connect().await.unwrap();
    sqlx::raw_sql(statements).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
}

/// Whether any file of the store holds these bytes in the clear.
pub fn stored_bytes_hold(gateway: &Gateway, needle: &[u8]) -> bool {
    let entries = |folder| std::fs::read_dir(gateway.data_dir().join(folder)).unwrap().flatten();
    let files = entries("store").chain(entries("store/artifacts"));
    let mut contents = files.filter_map(|entry| std::fs::read(entry.path()).ok());
    contents.any(|bytes| bytes.windows(needle.len()).any(|window| window == needle))
}
