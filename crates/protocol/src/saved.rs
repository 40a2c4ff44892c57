//! A session's logins and tabs, and how a session is set up.
//!
//! A [`SavedState`] is Playwright's storage state with more fields. It is stored for ever, so fields
//! are only added, and unknown ones are ignored. What a page stored stays JSON text: it may hold
//! half of a surrogate pair, which a `String` cannot.

mod allowed;
mod file;
mod setup;
mod summary;
#[cfg(test)]
mod tests;
mod transfer;

use std::fmt;

use cloche_policy::{Kind, Site};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Download, SavedFlows};
pub use file::MAX_COOKIES;
pub use setup::Setup;
pub use summary::Summary;
pub use transfer::Piece;

/// The most that a state's JSON text may take.
pub const MAX_STATE_BYTES: usize = 32 * 1024 * 1024;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SavedState {
    pub cookies: Vec<SavedCookie>,
    pub origins: Vec<SavedOrigin>,
    /// Those with a `top_level_site`. Among `origins`, Playwright would take them for first parties.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partitioned_origins: Vec<SavedOrigin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs: Vec<SavedTab>,
    /// Goes with the tabs. The next browser numbers on from it, so that no old ref names anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_ref: Option<u32>,
    #[serde(skip_serializing_if = "Hidden::is_empty")]
    pub hidden: Hidden,
    /// Go with the tabs. A GET of one of these was approved as a write, and is not repeated unasked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub write_urls: Vec<(String, Kind)>,
    /// The sites that the session has a login at. With none, it may be any that has stored something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logins: Option<Vec<Site>>,
    /// Pairs of sites that one sign-in has passed through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub peers: Vec<(Site, Site)>,
    #[serde(skip_serializing_if = "History::is_empty")]
    pub history: History,
}

/// What only the same session's next browser takes over, and no fork or profile.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// The newest first.
    pub calls: Vec<KeyedCall>,
    pub downloads: Vec<Download>,
    pub flows: SavedFlows,
}

/// A call that has run under an idempotency key.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeyedCall {
    pub key: String,
    /// Of its command.
    pub digest: String,
    /// Its reply or its failure, if that was small enough to keep.
    #[serde(default)]
    pub answer: serde_json::Value,
}

impl History {
    fn is_empty(&self) -> bool {
        let SavedFlows { seen, opened } = &self.flows;
        self.calls.is_empty() && self.downloads.is_empty() && seen.is_empty() && opened.is_empty()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedCookie {
    pub name: String,
    pub value: String,
    /// With a leading dot, the cookie is also for subdomains.
    #[serde(default)]
    pub domain: String,
    #[serde(default)]
    pub path: String,
    /// A file may give this in place of `domain`, `path` and `secure`.
    #[serde(default, skip_serializing)]
    pub url: Option<String>,
    /// Unix seconds. With none, or -1, it lasts as long as the browser.
    #[serde(default, alias = "expirationDate", alias = "expiry")]
    pub expires: Option<f64>,
    /// A browser extension's way to say whether it is for subdomains too.
    #[serde(default, skip_serializing)]
    pub host_only: Option<bool>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    /// `Strict`, `Lax` or `None`. Chromium treats a cookie with none a little better than `Lax`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    /// The top-level site of a partitioned cookie.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "file::top_level_site"
    )]
    pub partition_key: Option<String>,
    #[serde(default, rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedOrigin {
    pub origin: String,
    /// For a frame's partitioned storage: the site of the page around it. It is the origin itself
    /// where only a frame in between was of another site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub top_level_site: Option<String>,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    /// Outside a [`SavedTab`], it is that of the tab that wrote last, and goes into the first tab.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<Item>,
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub indexed_db: Vec<Database>,
}

/// Both are JSON strings.
#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub name: Box<RawValue>,
    pub value: Box<RawValue>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Database {
    name: String,
    version: u64,
    #[serde(default)]
    stores: Vec<Store>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Store {
    name: String,
    #[serde(default)]
    auto_increment: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key_path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key_path_array: Option<Vec<String>>,
    /// Objects with `value` or `valueEncoded`, and perhaps `key` or `keyEncoded`.
    #[serde(default)]
    records: Vec<Box<RawValue>>,
    #[serde(default)]
    indexes: Vec<Index>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Index {
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key_path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key_path_array: Option<Vec<String>>,
    #[serde(default)]
    multi_entry: bool,
    #[serde(default)]
    unique: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedTab {
    /// An http or https address, or `about:blank`.
    pub url: String,
    pub active: bool,
    /// With only their sessionStorage.
    pub origins: Vec<SavedOrigin>,
}

/// What the session typed and keeps out of sight. A site may show it again to the next session.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hidden {
    pub secrets: Vec<String>,
    pub typed: Vec<String>,
    /// Those of `secrets` that a caller gave, and no policy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
}

impl Hidden {
    fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.typed.is_empty()
    }
}

impl SavedCookie {
    /// In Unix seconds, unless it lasts as long as the browser.
    pub fn expiry(&self) -> Option<f64> {
        self.expires.filter(|seconds| *seconds > 0.0)
    }
}

impl SavedOrigin {
    pub fn is_empty(&self) -> bool {
        self.local_storage.is_empty()
            && self.session_storage.is_empty()
            && self.indexed_db.is_empty()
    }
}

impl SavedState {
    /// What a profile holds.
    #[must_use]
    pub fn without_tabs(self) -> Self {
        Self {
            tabs: Vec::new(),
            last_ref: None,
            write_urls: Vec::new(),
            logins: None,
            ..self.without_history()
        }
    }

    /// What a fork starts from.
    #[must_use]
    pub fn without_history(self) -> Self {
        Self { history: History::default(), ..self }
    }

    /// The sites that have a cookie or storage in it.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let cookies =
            self.cookies.iter().filter_map(|it| it.domain.trim_start_matches('.').parse().ok());
        cookies.chain(self.all_origins().filter_map(|it| Site::of_url(&it.origin.parse().ok()?)))
    }

    pub fn all_origins(&self) -> impl Iterator<Item = &SavedOrigin> {
        self.origins.iter().chain(&self.partitioned_origins)
    }
}

impl fmt::Debug for SavedState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("SavedState").field(&self.summary()).finish()
    }
}
