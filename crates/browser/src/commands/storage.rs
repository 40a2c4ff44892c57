//! Cookies and web storage.

use chromiumoxide_cdp::cdp::browser_protocol::network::{
    CookieParam, CookieSameSite, TimeSinceEpoch,
};
use chromiumoxide_cdp::cdp::browser_protocol::{network, storage};
use cloche_policy::{Site, web_url};
use cloche_protocol::commands::{Cookie, GetCookies, GetStorage, SameSite, SetCookies, SetStorage};
use cloche_protocol::outputs::{CookieCount, CookieList, Empty, StorageItems, StoredCookie};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure};
use serde_json::{Map, Value, json};

use super::in_range;
use crate::cdp::BROWSER;
use crate::driver::{Handler, Step, Targets};
use crate::page::Page;
use crate::secrets::ContentKind;
use crate::text::{ANSWER_BYTES, MAX_ANSWER_BYTES, clip, field, items, quote};
use crate::{Done, Result};

fn checked_url(url: &str) -> Result<String> {
    web_url(url).map(String::from).map_err(|error| Failure::invalid(error.to_string()))
}

impl Handler for GetCookies {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<CookieList>> {
        let Self { urls } = self;
        let urls = urls.iter().map(|url| checked_url(url)).collect::<Result<Vec<_>>>()?;
        let found = if urls.is_empty() {
            page.ask(BROWSER, storage::GetCookiesParams::default()).await?
        } else {
            let session = page.tab().await?.session;
            page.ask(&session, network::GetCookiesParams { urls: Some(urls) }).await?
        };
        let redactor = page.browser.redactor(ContentKind::Granted);
        let shown = |cookie: &Value| {
            let text = |name| redactor.text(field(cookie, name));
            StoredCookie {
                name: text("name"),
                value: text("value"),
                domain: text("domain"),
                path: text("path"),
                expires: cookie["expires"].as_number().cloned(),
                http_only: cookie["httpOnly"] == true,
                secure: cookie["secure"] == true,
                same_site: cookie["sameSite"].as_str().map(str::to_owned),
            }
        };
        let cookies: Vec<_> = items(&found["cookies"]).iter().map(shown).collect();
        Ok(Done::new(bounded(page, json!(cookies).to_string(), "urls"), CookieList { cookies }))
    }
}

impl Handler for SetCookies {
    async fn run(self, step: &mut Step<'_>) -> Result<Done<CookieCount>> {
        let Self { cookies } = self;
        let count = in_range("the number of cookies", Some(cookies.len()), 0, 1..=200)?;
        let here = step.page.tab().await?.page.url;
        let cookies = cookies
            .into_iter()
            .map(|cookie| cookie_param(cookie, &here))
            .collect::<Result<Vec<_>>>()?;
        let by_url = cookies.iter().filter_map(|it| Site::of_url(&it.url.as_ref()?.parse().ok()?));
        let by_domain = cookies
            .iter()
            .filter_map(|it| it.domain.as_ref()?.trim_start_matches('.').parse().ok());
        step.check_sites(&Vec::from_iter(by_url.chain(by_domain)))?;
        let page = &mut step.page;
        let session = page.tab().await?.session;
        for (done, cookie) in cookies.into_iter().enumerate() {
            let name = quote(&cookie.name, 100);
            // Unlike the call for several, the call for one says when a cookie was turned down.
            match page.ask_raw(&session, "Network.setCookie", json!(cookie)).await {
                Ok(set) if set["success"] != false => {}
                Err(failure) if failure.code != Code::Internal => return Err(failure),
                _ => {
                    return Err(Failure::invalid(format!(
                        "Chromium refuses the cookie {name}: check its name, value, domain and secure. The {done} before it are set."
                    )));
                }
            }
        }
        Ok(Done::new(format!("Cookies set: {count}."), CookieCount { set: count }))
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Gap { what: "cookies that were set".to_owned() }])
    }
}

impl Handler for GetStorage {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<StorageItems>> {
        let top = page.top().await?;
        let pairs: Vec<(String, String)> =
            page.call(&top, "getStorage", json!({ "area": self.area, "key": self.key })).await?;
        let redactor = page.browser.redactor(ContentKind::Granted);
        let shown =
            |(key, value): &(String, String)| (redactor.text(key), redactor.text(value).into());
        let items: Map<_, _> = pairs.iter().map(shown).collect();
        let text = json!(items).to_string();
        if text.len() > 40 * MAX_ANSWER_BYTES {
            let problem = "the storage holds over 2 MB. Ask for one smaller key.";
            return Err(Failure::new(Code::LimitExceeded, problem));
        }
        Ok(Done::new(bounded(page, text, "key"), StorageItems { items }))
    }
}

impl Handler for SetStorage {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        step.check_document(None)?;
        let (Self { key, value, area }, page) = (self, &mut step.page);
        let top = page.top().await?;
        page.call::<()>(&top, "setStorage", json!({ "area": area, "key": key, "value": value }))
            .await?;
        Ok(Done::new(
            format!("{} is {}.", quote(&key, 100), if value.is_some() { "set" } else { "removed" }),
            Empty {},
        ))
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Gap { what: "a change to the page's storage".to_owned() }])
    }
}

fn bounded(page: &Page<'_>, text: String, narrow_with: &str) -> String {
    if text.len() > ANSWER_BYTES {
        page.browser.notice(format!("The answer was cut. Narrow it with {narrow_with}."));
    }
    clip(&text, ANSWER_BYTES)
}

fn cookie_param(cookie: Cookie, here: &str) -> Result<CookieParam> {
    let url = match (&cookie.url, &cookie.domain) {
        (Some(url), _) => Some(checked_url(url)?),
        (None, Some(_)) => None,
        (None, None) => Some(checked_url(here).map_err(|_| {
            Failure::invalid("no page is open. Give the cookie a url or a domain.")
        })?),
    };
    Ok(CookieParam {
        url,
        domain: cookie.domain,
        path: cookie.path.or_else(|| Some("/".to_owned())),
        secure: cookie.secure.then_some(true),
        http_only: Some(cookie.http_only),
        expires: cookie.expires.map(TimeSinceEpoch::new),
        same_site: cookie.same_site.map(|same_site| match same_site {
            SameSite::Lax => CookieSameSite::Lax,
            SameSite::Strict => CookieSameSite::Strict,
            SameSite::None => CookieSameSite::None,
        }),
        ..CookieParam::new(cookie.name, cookie.value)
    })
}
