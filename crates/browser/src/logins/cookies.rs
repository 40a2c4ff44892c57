//! All of a browser's cookies, out and in.

use std::collections::HashSet;
use std::time::UNIX_EPOCH;

use cloche_protocol::saved::SavedCookie;
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use super::scripts::ask;
use crate::cdp::BROWSER;
use crate::state::Browser;
use crate::text::{field, items};

pub async fn read(browser: &Browser) -> Result<Vec<SavedCookie>, Failure> {
    let found = ask(browser, BROWSER, "Storage.getCookies", Value::Null).await?;
    let all = items(&found["cookies"]).iter();
    // An opaque partition dies with its page, and no policy lets such a host be reached again.
    let lasting = all.filter(|cookie| cookie["partitionKeyOpaque"] != true).map(saved);
    Ok(lasting
        .filter(|it| it.domain.trim_start_matches('.').parse::<cloche_policy::Host>().is_ok())
        .collect())
}

/// Gives those that Chromium refuses.
pub async fn write(
    browser: &Browser,
    cookies: &[SavedCookie],
) -> Result<Vec<SavedCookie>, Failure> {
    let (mut refused, mut left) = (Vec::new(), vec![cookies]);
    // One bad cookie fails a whole call, so a call that fails is halved.
    while let Some(some) = left.pop() {
        let params = json!({ "cookies": some.iter().map(parameter).collect::<Vec<_>>() });
        match (ask(browser, BROWSER, "Storage.setCookies", params).await, some) {
            (Ok(_), _) => {}
            (Err(failure), _) if failure.code != Code::Internal || some.is_empty() => {
                return Err(failure);
            }
            (Err(_), [cookie]) => refused.push(cookie.clone()),
            (Err(_), _) => left.extend(some.chunks(some.len().div_ceil(2)).rev()),
        }
    }
    Ok(refused)
}

/// Those of `wanted` that have not expired, and that `held` has no cookie in the place of.
pub fn lacking(wanted: &[SavedCookie], held: &[SavedCookie]) -> Vec<SavedCookie> {
    let place = |cookie: &SavedCookie| {
        let domain = cookie.domain.trim_start_matches('.').to_lowercase();
        (cookie.name.clone(), domain, cookie.path.clone(), cookie.partition_key.clone())
    };
    let held: HashSet<_> = held.iter().map(place).collect();
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    let lasting = wanted.iter().filter(|cookie| cookie.expiry().is_none_or(|end| end > now));
    lasting.filter(|cookie| !held.contains(&place(cookie))).cloned().collect()
}

fn saved(cookie: &Value) -> SavedCookie {
    let partition = &cookie["partitionKey"];
    SavedCookie {
        name: field(cookie, "name").to_owned(),
        value: field(cookie, "value").to_owned(),
        domain: field(cookie, "domain").to_owned(),
        path: field(cookie, "path").to_owned(),
        url: None,
        host_only: None,
        expires: cookie["expires"].as_f64(),
        http_only: cookie["httpOnly"] == true,
        secure: cookie["secure"] == true,
        same_site: cookie["sameSite"].as_str().map(str::to_owned),
        partition_key: partition["topLevelSite"].as_str().map(str::to_owned),
        has_cross_site_ancestor: partition["hasCrossSiteAncestor"].as_bool(),
    }
}

fn parameter(cookie: &SavedCookie) -> Value {
    let is_third_party = cookie.has_cross_site_ancestor.unwrap_or(true);
    let partition = |site| json!({ "topLevelSite": site, "hasCrossSiteAncestor": is_third_party });
    let members = [
        ("name", json!(cookie.name)),
        ("value", json!(cookie.value)),
        ("domain", json!(cookie.domain)),
        ("path", json!(cookie.path)),
        ("httpOnly", json!(cookie.http_only)),
        ("secure", json!(cookie.secure)),
        ("expires", json!(cookie.expiry())),
        ("sameSite", json!(cookie.same_site)),
        ("partitionKey", json!(cookie.partition_key.as_ref().map(partition))),
    ];
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
