//! The storage that the session's frames have used, and the real address of each frame.

use std::collections::{BTreeSet, HashMap};

use cloche_protocol::saved::SavedOrigin;
use serde_json::Value;
use url::Url;

use crate::cdp::Event;
use crate::text::field;

/// A save visits each, so there must be an end to them.
pub const MAX_ORIGINS: usize = 500;
pub const MAX_PARTITIONS: usize = 200;
/// Past this, frames that have gone are forgotten.
const FRAMES_BEFORE_SWEEP: usize = 1000;

/// What Chromium calls a storage key. The fields are those of [`SavedOrigin`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StorageKey {
    pub top_level_site: Option<String>,
    pub origin: String,
}

#[derive(Default)]
pub struct StorageKeys {
    pub origins: BTreeSet<StorageKey>,
    pub partitions: BTreeSet<StorageKey>,
    pub lost_origins: bool,
    pub lost_partitions: bool,
    pub frames: HashMap<String, FrameStorage>,
}

#[derive(Clone, Default)]
pub struct FrameStorage {
    /// Not redacted.
    pub url: String,
    pub place: Option<StorageKey>,
    top_level_site: String,
    /// Whether this frame, or one around it, is of another site than the top.
    is_third_party: bool,
}

impl StorageKey {
    pub fn of(saved: &SavedOrigin) -> Self {
        Self { top_level_site: saved.top_level_site.clone(), origin: saved.origin.clone() }
    }

    /// Reads `ORIGIN/`, `ORIGIN/^0SITE` and `ORIGIN/^31`. Other keys die with their page.
    pub fn of_key(key: &str) -> Option<Self> {
        let (origin, partition) = key.split_once('^').unwrap_or((key, ""));
        let origin = web_origin(origin)?;
        let top_level_site = match partition {
            "" => None,
            "31" => Some(origin.clone()),
            other => Some(web_origin(other.strip_prefix('0')?)?),
        };
        Some(Self { top_level_site, origin })
    }

    pub fn with_nothing(&self) -> SavedOrigin {
        let Self { top_level_site, origin } = self.clone();
        SavedOrigin { origin, top_level_site, ..SavedOrigin::default() }
    }
}

impl StorageKeys {
    pub fn add(&mut self, place: StorageKey) {
        let (known, most, lost) = match place.top_level_site {
            None => (&mut self.origins, MAX_ORIGINS, &mut self.lost_origins),
            Some(_) => (&mut self.partitions, MAX_PARTITIONS, &mut self.lost_partitions),
        };
        if known.len() < most {
            known.insert(place);
        } else {
            *lost |= !known.contains(&place);
        }
    }

    pub fn apply(&mut self, event: &Event, is_live: impl Fn(&str) -> bool) {
        let (params, id) = (event.params, field(event.params, "frameId"));
        match event.method {
            // A frame may get frames of its own without ever navigating.
            "Page.frameAttached" => {
                if self.frames.len() > FRAMES_BEFORE_SWEEP {
                    self.frames.retain(|id, _| is_live(id));
                }
                let blank = self.within(field(params, "parentFrameId"));
                self.frames.entry(id.to_owned()).or_insert(blank);
            }
            "Page.frameNavigated" => self.navigated(&params["frame"]),
            "Page.navigatedWithinDocument" => {
                if let Some(frame) = self.frames.get_mut(id) {
                    field(params, "url").clone_into(&mut frame.url);
                }
            }
            "Page.frameDetached" if params["reason"] != "swap" => drop(self.frames.remove(id)),
            "Target.detachedFromTarget" if event.session.is_empty() => {
                self.frames.remove(field(params, "targetId"));
            }
            _ => {}
        }
    }

    fn within(&self, parent: &str) -> FrameStorage {
        let around = self.frames.get(parent).cloned().unwrap_or_default();
        FrameStorage { url: String::new(), place: None, ..around }
    }

    fn navigated(&mut self, frame: &Value) {
        let (url, parent) = (field(frame, "url"), frame["parentId"].as_str());
        let mut shown = parent.map(|parent| self.within(parent)).unwrap_or_default();
        shown.is_third_party |= url.starts_with("data:");
        if let Some(origin) = web_origin(url) {
            let site = site_of(&origin, field(frame, "domainAndRegistry"));
            // A blank popup is of its opener's site, which its first frame most likely shares.
            if shown.top_level_site.is_empty() {
                shown.top_level_site.clone_from(&site);
            }
            let is_top_site = site == shown.top_level_site;
            shown.is_third_party |= !is_top_site;
            let top = if is_top_site { &origin } else { &shown.top_level_site };
            let place =
                StorageKey { top_level_site: shown.is_third_party.then(|| top.clone()), origin };
            self.add(place.clone());
            shown.place = Some(place);
        }
        shown.url = match frame["unreachableUrl"].as_str() {
            Some(wanted) => wanted.to_owned(),
            None => format!("{url}{}", field(frame, "urlFragment")),
        };
        self.frames.insert(field(frame, "id").to_owned(), shown);
    }
}

fn web_origin(address: &str) -> Option<String> {
    let origin = Url::parse(address).ok()?.origin().ascii_serialization();
    cloche_policy::web_url(&origin).is_ok().then_some(origin)
}

/// An IP address and a name such as `localhost` have no registered domain.
fn site_of(origin: &str, registered: &str) -> String {
    let Ok(url) = Url::parse(origin) else { return origin.to_owned() };
    let host = if registered.is_empty() { url.host_str().unwrap_or_default() } else { registered };
    format!("{}://{host}", url.scheme())
}
