//! What may be shown of a state: sites and counts, and no name or value.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{SavedCookie, SavedState};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// Those that have cookies.
    pub domains: BTreeSet<String>,
    /// Those that have storage.
    pub origins: BTreeSet<String>,
    pub cookies: usize,
    pub local_storage_items: usize,
    pub session_storage_items: usize,
    pub indexed_db_records: usize,
    pub tabs: usize,
    /// When the first cookie expires, in Unix seconds.
    pub earliest_expiry: Option<i64>,
}

impl SavedState {
    pub fn summary(&self) -> Summary {
        let databases = self.all_origins().flat_map(|origin| &origin.indexed_db);
        let domain = |cookie: &SavedCookie| cookie.domain.trim_start_matches('.').to_owned();
        let expiries = self.cookies.iter().filter_map(SavedCookie::expiry);
        Summary {
            domains: self.cookies.iter().map(domain).collect(),
            origins: self.all_origins().map(|saved| saved.origin.clone()).collect(),
            cookies: self.cookies.len(),
            local_storage_items: self.all_origins().map(|it| it.local_storage.len()).sum(),
            session_storage_items: self.all_origins().map(|it| it.session_storage.len()).sum(),
            indexed_db_records: databases
                .flat_map(|it| &it.stores)
                .map(|it| it.records.len())
                .sum(),
            tabs: self.tabs.len(),
            earliest_expiry: expiries.map(|seconds| seconds as i64).min(),
        }
    }
}
