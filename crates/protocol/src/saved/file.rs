//! A state as JSON text. An error says where the fault is, and never quotes what stands there.

use cloche_policy::{Host, web_url};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Hidden, MAX_STATE_BYTES, SavedCookie, SavedOrigin, SavedState};
use crate::{Code, Failure};

const MAX_NESTING: usize = 256;
pub const MAX_COOKIES: usize = 10_000;
const MAX_ORIGINS: usize = 2_000;
/// Two bytes of text can make an item that takes fifty in memory.
const MAX_ITEMS: usize = 500_000;
/// The end of the year 9999. Playwright refuses a later expiry.
const LAST_EXPIRY: f64 = 253_402_300_799.0;

/// Any JSON object would pass for an empty state.
#[derive(Deserialize)]
struct Outline {
    cookies: Option<IgnoredAny>,
    origins: Option<IgnoredAny>,
}

impl SavedState {
    /// Reads what [`Self::to_json`] wrote.
    pub fn from_json(bytes: &[u8]) -> Result<Self, Failure> {
        if bytes.len() > MAX_STATE_BYTES {
            return Err(too_much("is larger than 32 MiB"));
        }
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        if is_garbled {
            return Err(unreadable("it is not UTF-8 or UTF-16 text"));
        }
        let is_list = text.trim_start().starts_with('[');
        if !is_list && !text.trim_start().starts_with('{') {
            return Err(unreadable(
                "it is not a JSON object with cookies and origins, or a list of cookies",
            ));
        }
        let (depth, items) = depth_and_items(&text);
        if depth > MAX_NESTING {
            return Err(too_much(&format!("nests deeper than {MAX_NESTING} levels")));
        }
        if items > MAX_ITEMS {
            return Err(too_much(&format!("has over {MAX_ITEMS} items and records")));
        }
        let mut state = if is_list {
            Self { cookies: parse(&text)?, ..Self::default() }
        } else if let Outline { cookies: None, origins: None } = parse(&text)? {
            return Err(unreadable("it has neither cookies nor origins"));
        } else {
            parse(&text)?
        };
        if is_list && state.cookies.is_empty() {
            return Err(unreadable("it is a list with no cookies"));
        }
        if state.cookies.len() > MAX_COOKIES || state.all_origins().count() > MAX_ORIGINS {
            return Err(too_much(&format!(
                "has over {MAX_COOKIES} cookies or {MAX_ORIGINS} origins"
            )));
        }
        state.normalise().map_err(|cause| unreadable(&cause))?;
        Ok(state)
    }

    /// Reads a storage-state file. It cannot bring tabs, or values to hide.
    pub fn from_playwright(bytes: &[u8]) -> Result<Self, Failure> {
        Ok(Self { hidden: Hidden::default(), ..Self::from_json(bytes)?.without_tabs() })
    }

    /// All of it, secrets too.
    pub fn to_json(&self) -> String {
        // Only a map with keys that are not strings could fail, and there is none.
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Playwright ignores the fields that it does not know, and importing brings them back.
    pub fn to_playwright(&self) -> String {
        let mut file = Self { hidden: Hidden::default(), ..self.clone().without_tabs() };
        for cookie in &mut file.cookies {
            cookie.expires = Some(cookie.expiry().map_or(-1.0, |at| at.min(LAST_EXPIRY)));
            cookie.same_site.get_or_insert_with(|| "Lax".to_owned());
        }
        file.to_json()
    }

    fn normalise(&mut self) -> Result<(), String> {
        each("cookies", &mut self.cookies, SavedCookie::normalise)?;
        each("origins", &mut self.origins, SavedOrigin::normalise)?;
        each("partitionedOrigins", &mut self.partitioned_origins, SavedOrigin::normalise)?;
        each("tabs", &mut self.tabs, |tab| {
            each("origins", &mut tab.origins, SavedOrigin::normalise)
        })
    }
}

impl SavedCookie {
    fn normalise(&mut self) -> Result<(), String> {
        if let Some(url) = self.url.take().filter(|_| self.domain.is_empty()) {
            let url = web_url(&url).map_err(|_| "url is not an http or https address")?;
            url.host_str().unwrap_or_default().clone_into(&mut self.domain);
            url.path().rsplit_once('/').unwrap_or_default().0.clone_into(&mut self.path);
            self.secure |= url.scheme() == "https";
        }
        self.domain = self.domain.trim().to_lowercase();
        if let Some(is_host_only) = self.host_only.take() {
            let dot = if is_host_only { "" } else { "." };
            self.domain = format!("{dot}{}", self.domain.trim_start_matches('.'));
        }
        if self.domain.strip_prefix('.').unwrap_or(&self.domain).parse::<Host>().is_err() {
            return Err("domain is not a host name".to_owned());
        }
        if self.path.is_empty() {
            "/".clone_into(&mut self.path);
        }
        let same_site = self.same_site.take().unwrap_or_default().trim().to_lowercase();
        self.same_site = match same_site.as_str() {
            "" | "unspecified" => None,
            "strict" => Some("Strict".to_owned()),
            "lax" => Some("Lax".to_owned()),
            "none" | "no_restriction" => Some("None".to_owned()),
            _ => return Err("sameSite is not Strict, Lax or None".to_owned()),
        };
        self.partition_key.take_if(|site| site.is_empty());
        self.partition_key.iter_mut().try_for_each(|site| to_origin("partitionKey", site))
    }
}

impl SavedOrigin {
    fn normalise(&mut self) -> Result<(), String> {
        to_origin("origin", &mut self.origin)?;
        self.top_level_site.iter_mut().try_for_each(|site| to_origin("topLevelSite", site))?;
        let areas = [
            ("localStorage", &mut self.local_storage),
            ("sessionStorage", &mut self.session_storage),
        ];
        for (area, items) in areas {
            each(area, items, |item| {
                let parts = [("name", &item.name), ("value", &item.value)];
                match parts.into_iter().find(|(_, json)| !json.get().starts_with('"')) {
                    Some((part, _)) => Err(format!("{part} is not a string")),
                    None => Ok(()),
                }
            })?;
        }
        each("indexedDB", &mut self.indexed_db, |database| {
            each("stores", &mut database.stores, |store| {
                match store.records.iter().position(|record| !record.get().starts_with('{')) {
                    Some(at) => Err(format!("records[{at}] is not an object")),
                    None => Ok(()),
                }
            })
        })
    }
}

/// Playwright writes a partition as its site, and extensions as an object.
pub(super) fn top_level_site<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<String>, D::Error> {
    let key = serde_json::Value::deserialize(from)?;
    let site = if key.is_object() { &key["topLevelSite"] } else { &key };
    Option::deserialize(site).map_err(serde::de::Error::custom)
}

fn to_origin(field: &str, text: &mut String) -> Result<(), String> {
    let url = web_url(text).map_err(|_| format!("{field} is not an http or https origin"))?;
    *text = url.origin().ascii_serialization();
    Ok(())
}

fn each<T>(
    name: &str,
    items: &mut [T],
    check: impl Fn(&mut T) -> Result<(), String>,
) -> Result<(), String> {
    let mut items = items.iter_mut().enumerate();
    items.try_for_each(|(at, item)| check(item).map_err(|cause| format!("{name}[{at}].{cause}")))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Failure> {
    serde_json::from_str(text).map_err(|error| {
        let place = format!("line {} column {}", error.line(), error.column());
        // The message quotes the value that it found, ahead of what it expected.
        let message = error.to_string();
        let message = message.strip_suffix(&format!(" at {place}")).unwrap_or_default();
        unreadable(&match message.rsplit_once(", expected ") {
            _ if error.is_eof() => format!("it is cut short at {place}"),
            _ if !error.is_data() => format!("it is not JSON at {place}"),
            Some((_, expected)) => format!("{place} should hold {}", in_plain_words(expected)),
            None if message.starts_with("missing field")
                || message.starts_with("duplicate field") =>
            {
                format!("{message} at {place}")
            }
            None => format!("{place} holds a wrong value"),
        })
    })
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "f64" => "a number",
        "u64" => "a whole number",
        "a sequence" => "a list",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

/// How deep the text nests, which the parser does not count within what it keeps as text, and about
/// how many items its lists have outside records.
fn depth_and_items(text: &str) -> (usize, usize) {
    let (mut open, mut records_depth, mut deepest, mut count) = (Vec::new(), None, 0, 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b']' | b'}' => {
                records_depth.take_if(|depth| *depth == open.len());
                open.pop();
            }
            b'[' | b'{' | b',' => {
                open.extend((byte != b',').then_some(byte));
                deepest = deepest.max(open.len());
                let key = || text[..at].trim_end().strip_suffix(':').map(str::trim_end);
                if byte == b'[' && key().is_some_and(|key| key.ends_with("\"records\"")) {
                    records_depth.get_or_insert(open.len());
                }
                let is_within_record = records_depth.is_some_and(|depth| open.len() > depth);
                count += usize::from(open.last() == Some(&b'[') && !is_within_record);
            }
            _ => {}
        }
    }
    (deepest, count)
}

fn unreadable(cause: &str) -> Failure {
    Failure::invalid(format!(
        "the storage state cannot be read: {cause}. Give the JSON that Playwright's storageState() \
         writes."
    ))
}

fn too_much(fact: &str) -> Failure {
    Failure::new(
        Code::LimitExceeded,
        format!("the storage state {fact}. Leave out the sites that the login does not need."),
    )
}
