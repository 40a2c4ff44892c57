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
    #[error(
        "the bucket refuses to give {0}. Either it is missing and the role lacks s3:ListBucket, or \
         the role lacks s3:GetObject"
    )]
    FileRefused(String),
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
    Unrecorded(std::sync::Arc<Self>),
}

impl Error {
    /// The cause in words that any caller may see: they name no host, file or user.
    pub fn in_brief(&self) -> &'static str {
        let code = match self {
            Self::Sql(sqlx::Error::Database(cause)) => cause.code().unwrap_or_default(),
            _ => "".into(),
        };
        // PostgreSQL's codes have five characters. SQLite's are small numbers.
        match (self, &*code) {
            (Self::Unrecorded(cause), _) => cause.in_brief(),
            (_, "53100" | "13") => "the database's disk is full",
            (_, "57P01" | "57P02" | "57P03") => "the database is restarting",
            (_, "25006" | "8") => "the database is read-only",
            (_, "53300") => "the database has too many connections",
            (_, "28000" | "28P01") => "the database refuses the gateway's sign-in",
            (_, "57014" | "5") | (Self::Silent(_) | Self::Sql(sqlx::Error::PoolTimedOut), _) => {
                "the database does not answer in time"
            }
            (Self::Sql(sqlx::Error::Io(_) | sqlx::Error::Tls(_)) | Self::LeaseLost, _) => {
                "the database cannot be reached"
            }
            (Self::Sql(_), _) => "the database reports an error",
            (Self::File(cause), _) if cause.kind() == std::io::ErrorKind::StorageFull => {
                "the disk is full"
            }
            (Self::File(_), _) => "the disk reports an error",
            (Self::Bucket(_), _) => "the bucket cannot be reached, or refuses",
            (Self::FileMissing, _) => "the file is missing from it",
            (Self::FileRefused(_), _) => "the file is missing from the bucket, or is refused",
            (Self::Source(_), _) => "the file broke off",
            (Self::UnknownKey, _) => "it lacks an encryption key",
            _ => "a record is damaged",
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Garbled(cause.to_string())
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
