//! The user agent, locale, time zone, device and position that a session asked for.

use chromiumoxide_cdp::cdp::browser_protocol::fetch::HeaderEntry;
use cloche_protocol::saved::Setup;
use serde_json::{Map, Value, json};

use crate::cdp::{BROWSER, Cdp, Event};
use crate::state::Tabs;

const IN_WORKER: &str = include_str!("../page/logins/worker.js");
/// A word of the user agent, and the `navigator.platform` that goes with it.
const PLATFORMS: [(&str, &str); 5] = [
    ("Windows", "Win32"),
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("Macintosh", "MacIntel"),
    ("Android", "Linux armv81"),
];

/// For a tab, frame or worker that has just attached, before it runs.
pub fn set_up(cdp: &Cdp, setup: &Setup, session: &str, kind: &str) {
    let Setup { user_agent, locale, .. } = setup;
    let post = |method, params| drop(cdp.send_raw(session, method, params));
    let agent = user_agent.as_deref().unwrap_or_default();
    // With no metadata beside a user agent, Chromium gives no client hints to contradict it.
    let mut shown = json!({ "userAgent": agent });
    if let Some((_, platform)) = PLATFORMS.iter().find(|(word, _)| agent.contains(word)) {
        shown["platform"] = json!(platform);
    }
    if user_agent.is_some() && kind.ends_with("_worker") {
        let expression = format!("(() => {{\n{IN_WORKER}\nemulateWorker({shown}); }})()");
        post("Runtime.evaluate", json!({ "expression": expression }));
    }
    if let Some(locale) = locale {
        shown["acceptLanguage"] = json!(languages(locale, ""));
    }
    if user_agent.is_some() || locale.is_some() {
        post("Network.setUserAgentOverride", shown);
    }
    let emulation = &setup.emulation;
    if emulation.device.is_some() {
        post("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 }));
    }
    if let Some(scheme) = emulation.color_scheme {
        let features = [json!({ "name": "prefers-color-scheme", "value": scheme })];
        post("Emulation.setEmulatedMedia", json!({ "features": features }));
    }
    if let Some(at) = emulation.geolocation {
        let position =
            json!({ "latitude": at.latitude, "longitude": at.longitude, "accuracy": 20 });
        post("Emulation.setGeolocationOverride", position);
    }
    set_up_process(cdp, setup, session);
}

/// Pages may fill the clipboard and not read it, since that would carry text between sites.
pub fn grant_permissions(cdp: &Cdp, setup: &Setup) {
    let position = setup.emulation.geolocation.map(|_| "geolocation");
    for name in position.into_iter().chain(["clipboard-write"]) {
        let granted = json!({ "permission": { "name": name }, "setting": "granted" });
        drop(cdp.send_raw(BROWSER, "Browser.setPermission", granted));
    }
}

/// New headers for a request that the overrides missed, as they do a service worker's script
/// and the first request of a tab with no opener. The names in `sent` are in lower case.
pub fn headers(setup: &Setup, sent: &Map<String, Value>) -> Option<Vec<HeaderEntry>> {
    let Setup { user_agent, locale, .. } = setup;
    let is_hint = |name: &String| user_agent.is_some() && name.starts_with("sec-ch-ua");
    let is_missed = sent.keys().any(is_hint)
        || user_agent.as_ref().zip(sent.get("user-agent")).is_some_and(|(own, its)| its != own)
        || locale.is_some() && sent.contains_key("service-worker");
    if !is_missed {
        return None;
    }
    let mut headers = sent.clone();
    // Chromium adds the cookies later.
    headers.retain(|name, _| !is_hint(name) && name != "cookie");
    headers.extend(user_agent.iter().map(|agent| ("user-agent".to_owned(), json!(agent))));
    let accepted = locale.iter().map(|locale| json!(languages(locale, ";q=0.9")));
    headers.extend(accepted.map(|value| ("accept-language".to_owned(), value)));
    let entry = |(name, value): (String, Value)| Some(HeaderEntry::new(name, value.as_str()?));
    Some(headers.into_iter().filter_map(entry).collect())
}

/// A process has one locale and one time zone, and loses them with the page that set them.
pub fn renew(cdp: &Cdp, setup: &Setup, event: &Event, tabs: &Tabs) {
    if matches!(event.method, "Target.detachedFromTarget" | "Page.frameNavigated") {
        tabs.sessions().for_each(|session| set_up_process(cdp, setup, session));
    }
}

fn set_up_process(cdp: &Cdp, Setup { locale, timezone, .. }: &Setup, session: &str) {
    for (method, name, value) in [
        ("Emulation.setLocaleOverride", "locale", locale),
        ("Emulation.setTimezoneOverride", "timezoneId", timezone),
    ] {
        if let Some(value) = value {
            drop(cdp.send_raw(session, method, json!({ name: value })));
        }
    }
}

/// A site that has no text for the region may have one for the language.
fn languages(locale: &str, weight: &str) -> String {
    let both = |(language, _)| format!("{locale},{language}{weight}");
    locale.split_once('-').map_or_else(|| locale.to_owned(), both)
}
