//! Cookies and web storage.

use chromiumoxide_cdp::cdp::browser_protocol::network::{
    self, CookieParam, CookieSameSite, TimeSinceEpoch,
};
use chromiumoxide_cdp::cdp::browser_protocol::storage;
use cloche_policy::web_url;
use cloche_protocol::commands::{Cookie, GetCookies, GetStorage, SameSite, SetCookies, SetStorage};
use cloche_protocol::{Code, Failure};
use serde_json::{Map, Value, json};

use super::{Driver, MAX_ANSWER_BYTES, Outcome, answer, in_range};
use crate::cdp::BROWSER;
use crate::secrets::Matter;
use crate::text::{clip, quote};

const COOKIE_FIELDS: [&str; 8] =
    ["name", "value", "domain", "path", "expires", "httpOnly", "secure", "sameSite"];

fn checked_url(url: &str) -> Outcome<String> {
    web_url(url).map(String::from).map_err(|error| Failure::invalid(error.to_string()))
}

impl Driver {
    pub(super) async fn get_cookies(&mut self, GetCookies { urls }: GetCookies) -> Outcome {
        let urls = urls.iter().map(|url| checked_url(url)).collect::<Outcome<Vec<_>>>()?;
        let found = if urls.is_empty() {
            self.ask(BROWSER, storage::GetCookiesParams::default()).await?
        } else {
            let session = self.tab().await?.session;
            self.ask(&session, network::GetCookiesParams { urls: Some(urls) }).await?
        };
        let redactor = self.redactor(Matter::Granted);
        let known_fields = |cookie: &Value| -> Map<_, _> {
            COOKIE_FIELDS
                .iter()
                .filter_map(|name| {
                    Some(((*name).to_owned(), redactor.json(cookie.get(name)?.clone())))
                })
                .collect()
        };
        let cookies: Vec<_> =
            found["cookies"].as_array().into_iter().flatten().map(known_fields).collect();
        Ok(answer(self.bounded(&json!(cookies), "urls"), json!({ "cookies": cookies })))
    }

    pub(super) async fn set_cookies(&mut self, SetCookies { cookies }: SetCookies) -> Outcome {
        let count = in_range("the number of cookies", Some(cookies.len()), 0, 1..=200)?;
        let here = self.tab().await?.page.url;
        let cookies = cookies
            .into_iter()
            .map(|cookie| cookie_param(cookie, &here))
            .collect::<Outcome<Vec<_>>>()?;
        let session = self.tab().await?.session;
        for (done, cookie) in cookies.into_iter().enumerate() {
            let name = quote(&cookie.name, 100);
            // Unlike the call for several, the call for one says when a cookie was turned down.
            let set = self
                .watch(
                    &session,
                    self.browser.cdp.send_raw(&session, "Network.setCookie", json!(cookie)),
                )
                .await;
            match set {
                Ok(set) if set["success"] != false => {}
                Err(failure) if failure.code != Code::Internal => return Err(failure),
                _ => {
                    return Err(Failure::invalid(format!(
                        "Chromium refuses the cookie {name}: check its name, value, domain and secure. The {done} before it are set."
                    )));
                }
            }
        }
        Ok(answer(format!("Cookies set: {count}."), json!({ "set": count })))
    }

    pub(super) async fn get_storage(&mut self, command: GetStorage) -> Outcome {
        let top = self.top().await?;
        let pairs: Vec<(String, String)> = self
            .call(&top, "getStorage", json!({ "area": command.area, "key": command.key }))
            .await?;
        let items = self.redactor(Matter::Granted).json(pairs.into_iter().collect());
        if items.to_string().len() > 40 * MAX_ANSWER_BYTES {
            return Err(Failure::new(
                Code::LimitExceeded,
                "the storage holds over 2 MB. Ask for one smaller key.",
            ));
        }
        Ok(answer(self.bounded(&items, "key"), json!({ "items": items })))
    }

    pub(super) async fn set_storage(
        &mut self,
        SetStorage { key, value, area }: SetStorage,
    ) -> Outcome {
        let top = self.top().await?;
        self.call::<()>(&top, "setStorage", json!({ "area": area, "key": key, "value": value }))
            .await?;
        Ok(answer(
            format!("{} is {}.", quote(&key, 100), if value.is_some() { "set" } else { "removed" }),
            Value::Null,
        ))
    }

    fn bounded(&self, value: &Value, narrow_with: &str) -> String {
        let text = value.to_string();
        if text.len() > super::ANSWER_BYTES {
            self.notice(format!("The answer was cut. Narrow it with {narrow_with}."));
        }
        clip(&text, super::ANSWER_BYTES)
    }
}

fn cookie_param(cookie: Cookie, here: &str) -> Outcome<CookieParam> {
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
