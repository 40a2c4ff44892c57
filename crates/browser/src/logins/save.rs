//! Taking a browser's state, whole or not at all.

use std::collections::BTreeMap;
use std::time::Duration;

use cloche_policy::web_url;
use cloche_protocol::saved::{
    Hidden, History, KeyedCall, MAX_COOKIES, MAX_STATE_BYTES, SavedOrigin, SavedState, SavedTab,
};
use cloche_protocol::{Code, Failure};
use futures::future::join_all;
use serde::Deserialize;
use tokio::time::{Instant, timeout};

use super::cookies;
use super::mirror::Mirror;
use super::scripts::{Context, run_task};
use super::storage_keys::{MAX_ORIGINS, MAX_PARTITIONS, StorageKey};
use super::storage_page::StoragePage;
use crate::state::{Browser, State};

const DEADLINE: Duration = Duration::from_secs(80);
/// A page that takes longer is not waited for, and the mirror speaks for it.
const PAGE_DEADLINE: Duration = Duration::from_secs(2);
const MAX_NOTICES: usize = 10;
/// Each sign-in adds a one-time code, and a profile must not fill a session's room for secrets.
const MAX_CARRIED_NUMBERS: usize = 100;

#[derive(Deserialize)]
struct Lasting {
    saved: SavedOrigin,
    unsavable: Vec<String>,
}

/// Gives its JSON text, and sentences on what cannot be saved.
pub async fn take_state(
    browser: &Browser,
    last_ref: Option<u32>,
    calls: Vec<KeyedCall>,
) -> Result<(String, Vec<String>), Failure> {
    let (places, mut notices) = browser.read(places_used)?;
    let mut origins = read_lasting(browser, places, &mut notices).await?;
    let mirror = fresh_mirror(browser).await;
    if mirror.is_partial {
        return Err(too_large());
    }
    for (place, area) in mirror.newest() {
        let saved = origins.entry(place.clone()).or_insert_with(|| place.with_nothing());
        saved.session_storage = area.items();
    }
    let filled = origins.into_values().filter(|saved| !saved.is_empty());
    let (origins, partitioned_origins) = filled.partition(|it| it.top_level_site.is_none());
    let mut cookies = cookies::read(browser).await?;
    let overflow = browser.read(|state| cookies::lacking(&state.logins.overflow, &cookies));
    let room = MAX_COOKIES.saturating_sub(cookies.len());
    if overflow.len() > room {
        let lost = overflow.len() - room;
        notices.push(format!(
            "{lost} cookies that were never loaded are left out, past {MAX_COOKIES}."
        ));
    }
    cookies.extend(overflow.into_iter().take(room));
    let text = browser.read(|state| {
        let (tabs, hidden) = (tabs(state, &mirror), hidden(state));
        let write_urls = state.guard.memory.write_urls.iter().cloned().collect();

        let history =
            History { calls, downloads: state.downloads.for_next_browser(), ..History::default() };
        let mut saved = SavedState {
            cookies,
            origins,
            partitioned_origins,
            tabs,
            last_ref,
            hidden,
            write_urls,
            history,
            ..SavedState::default()
        };
        state.guard.memory.flows.save(&mut saved);
        saved
    });
    let text = text.to_json();
    if text.len() > MAX_STATE_BYTES {
        return Err(too_large());
    }
    Ok((text, notices))
}

pub fn too_large() -> Failure {
    let problem = "the session stores more than the 32 MiB that can be saved. Sign in within a new \
                   session, and save that one before its sites fill their caches.";
    Failure::new(Code::LimitExceeded, problem)
}

fn places_used(state: &State) -> Result<(Vec<StorageKey>, Vec<String>), Failure> {
    let places = &state.logins.keys;
    if places.lost_origins {
        let problem = format!(
            "the session has used more than the {MAX_ORIGINS} origins that can be saved. Sign in \
             within a new session, and save that one."
        );
        return Err(Failure::new(Code::LimitExceeded, problem));
    }
    let notice = places.lost_partitions.then(|| {
        format!(
            "Of frames within other sites, only the first {MAX_PARTITIONS} had their storage saved."
        )
    });
    Ok((places.origins.iter().chain(&places.partitions).cloned().collect(), Vec::from_iter(notice)))
}

/// The localStorage and IndexedDB of each place.
async fn read_lasting(
    browser: &Browser,
    places: Vec<StorageKey>,
    notices: &mut Vec<String>,
) -> Result<BTreeMap<StorageKey, SavedOrigin>, Failure> {
    let (mut origins, mut room, started) = (BTreeMap::new(), MAX_STATE_BYTES, Instant::now());
    if places.is_empty() {
        return Ok(origins);
    }
    let (page, count) = (StoragePage::hidden(browser).await?, places.len());
    for place in places {
        if started.elapsed() > DEADLINE {
            let problem = format!(
                "the storage of {count} origins was not read within {DEADLINE:?}. Give the browser \
                 more CPU, or save a session that has used fewer sites."
            );
            return Err(Failure::new(Code::Timeout, problem));
        }
        let Lasting { saved, unsavable } =
            page.run(&place, "readLasting", &room.to_string()).await?;
        let size = serde_json::to_vec(&saved).map_or(0, |json| json.len());
        room = room.checked_sub(size).ok_or_else(too_large)?;
        if !unsavable.is_empty() && notices.len() < MAX_NOTICES {
            notices.push(format!(
                "IndexedDB records of {} that hold {} cannot be saved, so it may ask to sign in again.",
                place.origin,
                unsavable.join(" or ")
            ));
        }
        let StorageKey { origin, top_level_site } = place.clone();
        origins.insert(place, SavedOrigin { origin, top_level_site, ..saved });
    }
    Ok(origins)
}

/// The mirror, corrected by each document that answers.
async fn fresh_mirror(browser: &Browser) -> Mirror {
    let documents: BTreeMap<_, _> = browser.read(|state| {
        let frames = state.tabs.frames.iter().filter(|_| state.modals.dialogs.is_empty());
        let found = frames.filter_map(|(id, frame)| {
            let place = state.logins.keys.frames.get(id)?.place.clone()?;
            Some(((frame.tab.clone(), place), frame.document.clone()?))
        });
        found.collect()
    });
    let read = documents.into_iter().map(|(key, document)| async move {
        let context = Context { session: document.session.clone(), id: document.context };
        let items = timeout(PAGE_DEADLINE, run_task(browser, &context, "readSession", "null"));
        let items = items.await.ok()?.ok()?;
        // In a new process, the same number can stand for another origin's document.
        let shown = browser.read(|state| state.tabs.frames.get(&document.frame)?.document.clone());
        (shown == Some(document)).then_some((key, items))
    });
    let answers = join_all(read).await;
    let mut mirror = browser.read(|state| state.logins.mirror.clone());
    for ((tab, place), items) in answers.into_iter().flatten() {
        mirror.replace(&tab, place, items);
    }
    mirror
}

fn tabs(state: &State, mirror: &Mirror) -> Vec<SavedTab> {
    let saved = |id: &String| {
        let url = state.logins.keys.frames.get(id).and_then(|shown| web_url(&shown.url).ok());
        let own = mirror.areas.iter().filter(|((tab, _), _)| tab == id);
        let origins = own.map(|((_, place), area)| SavedOrigin {
            session_storage: area.items(),
            ..place.with_nothing()
        });
        SavedTab {
            url: url.map_or_else(|| "about:blank".to_owned(), String::from),
            active: *id == state.tabs.active,
            origins: origins.filter(|saved| !saved.is_empty()).collect(),
        }
    };
    state.tabs.open.iter().map(|tab| saved(&tab.id)).collect()
}

fn hidden(state: &State) -> Hidden {
    let (mut secrets, typed) = state.secrets.values();
    let is_number = |value: &String| value.bytes().all(|byte| byte.is_ascii_digit());
    let excess =
        secrets.iter().filter(|it| is_number(it)).count().saturating_sub(MAX_CARRIED_NUMBERS);
    secrets.extract_if(.., |value| is_number(value)).take(excess).for_each(drop);
    Hidden { secrets, typed, given: state.secrets.given.clone() }
}
