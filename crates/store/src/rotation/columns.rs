//! Every sealed column, and sealing its values again.

use super::Rotated;
use crate::database::{Sql, Value};
use crate::error::Result;
use crate::{Store, steps, vault};

const PAGE_ROWS: i64 = 200;

pub(super) struct Sealed {
    table: &'static str,
    column: &'static str,
    place: Place,
}

/// What a table's seals are bound to.
enum Place {
    /// This label, and the row's `id`.
    Id(&'static str),
    Vault,
    Step,
}

const fn sealed(table: &'static str, column: &'static str, place: Place) -> Sealed {
    Sealed { table, column, place }
}

pub(super) const FEW: &[Sealed] = &[
    sealed("vault", "sealed", Place::Vault),
    sealed("approvals", "sealed_write", Place::Id("write")),
    sealed("approvals", "sealed_screenshot", Place::Id("screenshot")),
    sealed("approvals", "sealed_copy", Place::Id("copy")),
    sealed("schedules", "sealed_settings", Place::Id("schedule")),
];

pub(super) const MANY: &[Sealed] = &[
    sealed("steps", "sealed_step", Place::Step),
    sealed("steps", "sealed_before", Place::Step),
    sealed("steps", "sealed_after", Place::Step),
    sealed("acts", "sealed_act", Place::Id("act")),
    sealed("jobs", "sealed_order", Place::Id("job")),
    sealed("jobs", "sealed_run", Place::Id("run")),
];

/// A row's unique key, and the place that its seal is bound to.
type Found = (Vec<Value>, String);

impl Sealed {
    fn key(&self) -> &'static str {
        match self.place {
            Place::Id(_) => "id",
            Place::Vault => "kind, namespace, session_id, session_created_at, name",
            Place::Step => "browser, browser_number",
        }
    }

    fn push_key(&self, sql: &mut Sql, comparison: &str, key: &[Value]) {
        let mut values = sql.push(format_args!("({}) {comparison} (", self.key())).separated(", ");
        for value in key {
            values.push_bind(value.clone());
        }
        sql.push(")");
    }
}

impl Store {
    pub(super) async fn reseal_columns(&self, all: &[Sealed], rotated: &mut Rotated) -> Result<()> {
        for sealed in all {
            let mut page = self.under_older_keys(sealed, None).await?;
            while let Some((last, _)) = page.last() {
                for found in &page {
                    self.reseal_value(sealed, found, rotated).await?;
                }
                page = self.under_older_keys(sealed, Some(last)).await?;
            }
        }
        Ok(())
    }

    async fn under_older_keys(
        &self,
        sealed: &Sealed,
        after: Option<&[Value]>,
    ) -> Result<Vec<Found>> {
        let (Sealed { table, column, place }, key) = (sealed, sealed.key());
        let also = match place {
            Place::Id(_) => "",
            Place::Vault => ", saved_at, about",
            Place::Step => ", namespace, session_id, session_created_at",
        };
        let mut sql = Sql::new(format!("SELECT {key}{also} FROM {table} WHERE "));
        sql.push(format_args!("substr({column}, 1, 6) <> ")).push_bind(self.keys.current_id());
        if let Some(after) = after {
            sealed.push_key(sql.push(" AND "), ">", after);
        }
        sql.push(format_args!(" ORDER BY {key} LIMIT {PAGE_ROWS}"));
        Ok(match place {
            Place::Id(label) => {
                let found = |(id,): (String,)| (vec![(&id).into()], format!("{label} {id}"));
                self.database.all(sql).await?.into_iter().map(found).collect()
            }
            Place::Vault => self.database.all(sql).await?.into_iter().map(in_vault).collect(),
            Place::Step => {
                self.database.all(sql).await?.into_iter().map(|it| in_steps(it, column)).collect()
            }
        })
    }

    /// A value that another writes meanwhile stays as that one wrote it.
    async fn reseal_value(
        &self,
        sealed: &Sealed,
        (key, place): &Found,
        rotated: &mut Rotated,
    ) -> Result<()> {
        let Sealed { table, column, .. } = sealed;
        let mut read = Sql::new(format!("SELECT {column} FROM {table} WHERE "));
        sealed.push_key(&mut read, "=", key);
        let old: Option<(Option<Vec<u8>>,)> = self.database.optional(read).await?;
        let old = old.and_then(|(old,)| old).filter(|old| !old.starts_with(self.keys.current_id()));
        let Some(old) = old else { return Ok(()) };
        match self.keys.reseal(place, &old) {
            Ok(new) => {
                let mut write = Sql::new(format!("UPDATE {table} SET {column} = "));
                write.push_bind(new).push(format_args!(" WHERE {column} = ")).push_bind(old);
                sealed.push_key(write.push(" AND "), "=", key);
                rotated.records += self.database.execute(write).await?;
            }
            Err(cause) => rotated.leave(format!("{place}: {cause}")),
        }
        Ok(())
    }
}

fn in_vault(row: (String, String, String, i64, String, i64, String)) -> Found {
    let (kind, namespace, id, made, name, saved_at, about) = row;
    let place = vault::place((&kind, &namespace, &id, made, &name), saved_at, &about);
    (vec![kind.into(), namespace.into(), id.into(), made.into(), name.into()], place)
}

fn in_steps(row: (String, i64, String, String, i64), column: &str) -> Found {
    let (browser, number, namespace, id, made) = row;
    let place = steps::place_of((&namespace, &id, made), &browser, number, column);
    (vec![browser.into(), number.into()], place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn no_sealed_column_is_left_out_of_rotation() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), "k".repeat(32).parse().unwrap()).await.unwrap();
        let found = Sql::new(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c \
             WHERE t.type = 'table' AND c.type = 'BYTEA' ORDER BY 1, 2",
        );
        let found: Vec<(String, String)> = store.database.all(found).await.unwrap();
        let listed = FEW.iter().chain(MANY).map(|it| (it.table.into(), it.column.into()));
        let mut listed: Vec<(String, String)> = listed.collect();
        listed.sort();
        assert_eq!(listed, found);
    }
}
