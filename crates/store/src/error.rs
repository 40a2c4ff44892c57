//! Why the store could not do something.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Sql(#[from] sqlx::Error),
    #[error("{0}")]
    File(#[from] std::io::Error),
    #[error("a record cannot be read: {0}")]
    Garbled(String),
    #[error("cannot bring its tables up to date: {0}")]
    Migration(String),
    #[error("a newer release of Cloche made it (schema {0}). Upgrade, or use another data folder")]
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
        "the signed record of the audit trail's ends is missing or was changed. Keep this folder \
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
