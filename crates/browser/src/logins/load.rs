//! Putting a saved state into a browser that has opened no page yet.

use std::collections::BTreeSet;

use cloche_protocol::saved::{SavedCookie, SavedOrigin, SavedState};
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use super::cookies;
use super::scripts::ask;
use super::storage_keys::StorageKey;
use super::storage_page::StoragePage;
use crate::state::{Browser, Tab};

const MAX_NAMED: usize = 10;
/// Chromium holds at least this many cookies for each site.
const COOKIES_THAT_FIT: usize = 150;

/// Loads all but the tabs and their sessionStorage. Gives sentences on the cookies that were not loaded.
pub async fn load_lasting(browser: &Browser, saved: &SavedState) -> Result<Vec<String>, Failure> {
    browser.update(|state| {
        saved.hidden.typed.iter().for_each(|text| state.secrets.hide_typed(text));
        saved.hidden.secrets.iter().try_for_each(|value| match saved.hidden.given.contains(value) {
            true => state.secrets.admit_given(value),
            false => state.secrets.admit_secret(value),
        })
    })?;
    let lasting =
        |origin: &SavedOrigin| SavedOrigin { session_storage: Vec::new(), ..origin.clone() };
    let origins: Vec<_> = saved.all_origins().map(lasting).filter(|it| !it.is_empty()).collect();
    if !origins.is_empty() {
        let page = StoragePage::hidden(browser).await?;
        for origin in origins {
            write(&page, &origin).await?;
            browser.update(|state| state.logins.keys.add(StorageKey::of(&origin)));
        }
    }
    let refused = cookies::write(browser, &saved.cookies).await?;
    let mut overflow = Vec::new();
    if saved.cookies.len() > COOKIES_THAT_FIT {
        let known = [cookies::read(browser).await?, refused.clone()].concat();
        overflow = cookies::lacking(&saved.cookies, &known);
    }
    let notices = [
        described(&refused).map(|them| format!("Chromium refused {them}.")),
        described(&overflow).map(|them| {
            format!(
                "Chromium has no room for {them}: it holds about 150 for a site and 3,000 in all. \
                 Pages do not get them, and they are kept when this session is saved."
            )
        }),
    ];
    browser.update(|state| state.logins.overflow = overflow);
    Ok(notices.into_iter().flatten().collect())
}

fn described(cookies: &[SavedCookie]) -> Option<String> {
    let domains: BTreeSet<_> = cookies.iter().map(|cookie| cookie.domain.as_str()).collect();
    let named = Vec::from_iter(domains.into_iter().take(MAX_NAMED)).join(", ");
    (!cookies.is_empty()).then(|| format!("{} of the saved cookies, for {named}", cookies.len()))
}

/// Gives a blank tab the sessionStorage of these origins, and leaves it blank with no history.
pub async fn load_tab(
    browser: &Browser,
    tab: &Tab,
    origins: &[SavedOrigin],
) -> Result<(), Failure> {
    let filled: Vec<_> = origins.iter().filter(|it| !it.session_storage.is_empty()).collect();
    if filled.is_empty() {
        return Ok(());
    }
    let page = StoragePage::in_tab(browser, &tab.session).await?;
    for origin in filled {
        let (place, items) = (StorageKey::of(origin), origin.session_storage.clone());
        write(&page, &SavedOrigin { session_storage: items.clone(), ..place.with_nothing() })
            .await?;
        browser.update(|state| state.logins.mirror.replace(&tab.id, place, items));
    }
    // The storage page's frames go while nobody looks. The state then hears of a document that is new.
    let blank = json!({ "url": "about:blank" });
    page.ask("Page.navigate", blank.clone()).await?;
    page.ask("Runtime.evaluate", json!({ "expression": "0" })).await?;
    drop(page);
    for (method, params) in [
        ("Page.navigate", blank),
        ("Runtime.evaluate", json!({ "expression": "0" })),
        ("Page.resetNavigationHistory", Value::Null),
    ] {
        ask(browser, &tab.session, method, params).await?;
    }
    Ok(())
}

async fn write(page: &StoragePage<'_>, origin: &SavedOrigin) -> Result<(), Failure> {
    let json = serde_json::to_string(origin);
    let json = json.map_err(|_| Failure::new(Code::Internal, "the state cannot be written."))?;
    page.run(&StorageKey::of(origin), "write", &json).await
}
