//! A statement and its values, written once for both databases.

use std::fmt::{Display, Write};

use cloche_policy::identity::{Reach, Visibility};
use sqlx::postgres::PgRow;
use sqlx::query::Query;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Encode, FromRow, Type};

use crate::error::Result;

#[derive(Clone)]
pub(crate) struct Sql {
    text: String,
    values: Vec<Value>,
}

/// PostgreSQL wants to know the type of a null too.
#[derive(Clone)]
pub(crate) enum Value {
    Text(Option<String>),
    Number(Option<i64>),
    Flag(Option<bool>),
    Bytes(Option<Vec<u8>>),
}

impl Sql {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), values: Vec::new() }
    }

    /// Gives the next of `$1`, `$2` and so on its value.
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    /// Only for our own text. All else is bound.
    pub fn push(&mut self, text: impl Display) -> &mut Self {
        let _ = write!(self.text, "{text}");
        self
    }

    pub fn push_bind(&mut self, value: impl Into<Value>) -> &mut Self {
        self.values.push(value.into());
        let number = self.values.len();
        self.push(format_args!("${number}"))
    }

    pub fn separated(&mut self, separator: &'static str) -> Separated<'_> {
        Separated { sql: self, separator, next: "" }
    }

    pub(super) fn query<D: sqlx::Database>(self) -> Query<'static, D, D::Arguments>
    where
        Option<String>: Encode<'static, D> + Type<D>,
        Option<i64>: Encode<'static, D> + Type<D>,
        Option<bool>: Encode<'static, D> + Type<D>,
        Option<Vec<u8>>: Encode<'static, D> + Type<D>,
    {
        let query = sqlx::query::<D>(AssertSqlSafe(self.text));
        self.values.into_iter().fold(query, |query, value| match value {
            Value::Text(text) => query.bind(text.map(storable)),
            Value::Number(number) => query.bind(number),
            Value::Flag(flag) => query.bind(flag),
            Value::Bytes(bytes) => query.bind(bytes),
        })
    }
}

pub(crate) struct Separated<'a> {
    sql: &'a mut Sql,
    separator: &'static str,
    next: &'static str,
}

impl Separated<'_> {
    pub fn push(&mut self, text: impl Display) -> &mut Self {
        self.sql.push(std::mem::replace(&mut self.next, self.separator)).push(text);
        self
    }

    pub fn push_bind(&mut self, value: impl Into<Value>) -> &mut Self {
        self.push("").sql.push_bind(value);
        self
    }
}

/// PostgreSQL refuses a NUL in text.
pub(crate) fn storable(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }
}

macro_rules! values {
    ($($variant:ident: $($given:ty),+;)+) => {$($(
        impl From<$given> for Value {
            fn from(value: $given) -> Self {
                Self::$variant(Some(value.into()))
            }
        }

        impl From<Option<$given>> for Value {
            fn from(value: Option<$given>) -> Self {
                Self::$variant(value.map(Into::into))
            }
        }
    )+)+};
}

values! {
    Text: String, &str;
    Number: i64;
    Flag: bool;
    Bytes: Vec<u8>, &[u8];
}

impl From<Option<&String>> for Value {
    fn from(value: Option<&String>) -> Self {
        Self::Text(value.cloned())
    }
}

macro_rules! borrowed_values {
    ($($owned:ty),+) => {$(
        impl From<&$owned> for Value {
            fn from(value: &$owned) -> Self {
                value.to_owned().into()
            }
        }
    )+};
}

borrowed_values!(String, Option<String>, Option<i64>, Vec<u8>, Option<Vec<u8>>);

/// What a row of either database can be read into.
pub(crate) trait Record:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>
{
}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Record for T {}

pub(super) enum Rows {
    Sqlite(Vec<SqliteRow>),
    Postgres(Vec<PgRow>),
}

impl Rows {
    pub fn all<T: Record>(self) -> Result<Vec<T>> {
        let read: sqlx::Result<_> = match self {
            Self::Sqlite(rows) => rows.iter().map(FromRow::from_row).collect(),
            Self::Postgres(rows) => rows.iter().map(FromRow::from_row).collect(),
        };
        Ok(read?)
    }

    pub fn optional<T: Record>(self) -> Result<Option<T>> {
        Ok(self.all()?.into_iter().next())
    }

    pub fn one<T: Record>(self) -> Result<T> {
        Ok(self.optional()?.ok_or(sqlx::Error::RowNotFound)?)
    }
}

/// Adds a condition that holds for the rows of these tenants, and never for a row of none.
pub(crate) fn push_reach(sql: &mut Sql, reach: &[Reach]) {
    sql.push("(1 = 0");
    for Reach { namespace, policy, .. } in reach {
        sql.push(" OR (namespace IS NOT NULL");
        push_equal(sql, "namespace", namespace);
        push_equal(sql, "policy", policy);
        sql.push(")");
    }
    sql.push(")");
}

/// The same for a table that has `created_by`: the SQL form of [`Visibility::sees`].
pub(crate) fn push_visible(sql: &mut Sql, Visibility { caller, own, all }: &Visibility) {
    push_reach(sql.push("("), all);
    push_reach(sql.push(" OR "), own);
    sql.push(" AND (created_by IS NULL OR created_by = ").push_bind(caller).push("))");
}

pub(crate) fn push_equal(sql: &mut Sql, column: &'static str, value: &Option<String>) {
    if let Some(value) = value {
        sql.push(format_args!(" AND {column} = ")).push_bind(value);
    }
}
