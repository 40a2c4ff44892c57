//! Why the store could not do something.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Sql(#[from] sqlx::Error),
    #[error("{0}")]
    File(#[from] std::io::Error),
    #[error("the database gave no answer within {0} s")]
    Silent(u64),
    #[error("{0}")]
    Bucket(String),
    #[error("its sealed file is missing from the folder or the bucket")]
    FileMissing,
    #[error("the file broke off: {0}")]
    Source(std::io::Error),
    #[error("{0}")]
    Setting(String),
    #[error("{0} is under way. Try again when it is done")]
    Busy(&'static str),
    #[error("the database was out of reach for too long to keep a lock")]
    LeaseLost,
    #[error("a record cannot be read: {0}")]
    Garbled(String),
    #[error("cannot bring its tables up to date: {0}")]
    Migration(String),
    #[error("a newer release of Cloche made it (schema {0}). Upgrade, or use another store")]
    Newer(i64),
    #[error("there is none")]
    Missing,
    #[error("give at least one encryption key, each of 32 characters or more")]
    WeakKey,
    #[error(
        "it was written with an encryption key that is not among those given. List that key too, \
         after the current one"
    )]
    UnknownKey,
    #[error("a sealed record was changed or damaged")]
    Unsealed,
    #[error(
        "the signed record of the audit trail's ends is missing or was changed. Keep this store \
         as evidence, and use another"
    )]
    Tampered,
    #[error("the audit trail takes no events: {0}")]
    Unrecorded(String),
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Garbled(cause.to_string())
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
