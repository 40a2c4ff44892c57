//! A page of ours at any origin, from which its storage can be read and written.
//!
//! We answer its requests ourselves, past any service worker, so no site hears of it or runs in it.
//! Its events go no further than here.

use std::collections::{HashMap, HashSet, VecDeque};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_guard::push_bounded;
use cloche_protocol::{Code, Failure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::scripts::{Context, STEP_DEADLINE, ask, run_task, too_slow};
use super::storage_keys::StorageKey;
use crate::cdp::{BROWSER, Cdp, Event};
use crate::state::Browser;
use crate::text::field;

#[derive(Default)]
pub struct StoragePages {
    sessions: HashSet<String>,
    /// While a hidden page is being made: the pages that attached, any of which may be it.
    undecided: Option<Vec<Value>>,
    /// The latest hidden pages, which no raw client is shown.
    hidden: VecDeque<String>,
    /// The HTML of each address of the current visit.
    html: HashMap<String, String>,
    /// What the innermost page logged once it ran, and where it runs.
    arrived: Option<(String, Context)>,
}

pub struct StoragePage<'a> {
    browser: &'a Browser,
    session: String,
    /// Its target, unless it is a tab that was only borrowed.
    hidden: Option<String>,
}

impl StoragePages {
    /// Whether a hidden page is being made, and its id is not known yet.
    pub fn is_hiding_page(&self) -> bool {
        self.undecided.is_some()
    }

    pub fn is_hidden_page(&self, target: &str) -> bool {
        !target.is_empty() && self.hidden.iter().any(|id| id == target)
    }

    /// True if the event is such a page's.
    pub fn apply(&mut self, cdp: &Cdp, event: &Event) -> bool {
        let Event { session, method, params } = *event;
        let (child, is_ours) = (field(params, "sessionId"), self.sessions.contains(session));
        let post = |session, method, params| drop(cdp.send_raw(session, method, params));
        match (method, &mut self.undecided) {
            ("Target.attachedToTarget", _) if is_ours => {
                self.sessions.insert(child.to_owned());
                post(child, "Runtime.enable", Value::Null);
                post(child, "Runtime.runIfWaitingForDebugger", Value::Null);
            }
            ("Target.attachedToTarget", Some(undecided))
                if session == BROWSER && params["targetInfo"]["url"] == "" =>
            {
                undecided.push(params.clone());
                return true;
            }
            ("Target.detachedFromTarget", undecided) => {
                undecided.iter_mut().for_each(|all| all.retain(|it| it["sessionId"] != child));
                self.sessions.remove(child);
            }
            ("Fetch.requestPaused", _) if is_ours => {
                let html = self.html.get(field(&params["request"], "url"));
                let response = json!({
                    "requestId": params["requestId"],
                    "responseCode": if html.is_some() { 200 } else { 404 },
                    "responseHeaders": [{ "name": "Content-Type", "value": "text/html" }],
                    "body": STANDARD.encode(html.map_or("", String::as_str)),
                });
                post(session, "Fetch.fulfillRequest", response);
            }
            ("Runtime.consoleAPICalled", _) if is_ours => {
                let id = params["executionContextId"].as_i64().unwrap_or_default();
                let context = Context { session: session.to_owned(), id };
                self.arrived = Some((field(&params["args"][0], "value").to_owned(), context));
            }
            _ => {}
        }
        is_ours
    }
}

impl<'a> StoragePage<'a> {
    /// In a page that is no tab.
    pub async fn hidden(browser: &'a Browser) -> Result<Self, Failure> {
        browser.update(|state| _ = state.logins.pages.undecided.get_or_insert_default());
        let target = json!({ "url": "about:blank", "hidden": true, "background": true });
        let made = ask(browser, BROWSER, "Target.createTarget", target).await;
        let id = made.as_ref().map(|made| field(made, "targetId").to_owned()).unwrap_or_default();
        let session = browser.update(|state| {
            push_bounded(&mut state.logins.pages.hidden, id.clone(), 64);
            let attached = state.logins.pages.undecided.take().unwrap_or_default();
            let (ours, others): (Vec<_>, _) =
                attached.into_iter().partition(|it| it["targetInfo"]["targetId"] == id);
            for params in &others {
                state.apply(&Event { session: BROWSER, method: "Target.attachedToTarget", params });
            }
            let session = field(ours.first()?, "sessionId").to_owned();
            state.logins.pages.sessions.insert(session.clone());
            Some(session)
        });
        made?;
        let page = Self { browser, session: session.unwrap_or_default(), hidden: Some(id) };
        if page.session.is_empty() {
            return Err(Failure::new(
                Code::Internal,
                "Chromium gave no page to reach storage from.",
            ));
        }
        let attach = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        let steps = [
            ("Runtime.enable", Value::Null),
            ("Network.enable", Value::Null),
            ("Network.setBypassServiceWorker", json!({ "bypass": true })),
            ("Target.setAutoAttach", attach),
            ("Fetch.enable", Value::Null),
            ("Runtime.runIfWaitingForDebugger", Value::Null),
        ];
        let steps = steps.map(|(method, params)| page.ask(method, params));
        futures::future::try_join_all(steps).await?;
        Ok(page)
    }

    /// In a blank tab of a browser that has opened no page yet, and so has no service worker.
    pub async fn in_tab(browser: &'a Browser, session: &str) -> Result<Self, Failure> {
        browser.update(|state| state.logins.pages.sessions.insert(session.to_owned()));
        let page = Self { browser, session: session.to_owned(), hidden: None };
        page.ask("Fetch.enable", Value::Null).await?;
        Ok(page)
    }

    pub async fn ask(&self, method: &str, params: Value) -> Result<Value, Failure> {
        ask(self.browser, &self.session, method, params).await
    }

    /// Runs one of the tasks of `page/logins/storage.js` at that place.
    pub async fn run<T: DeserializeOwned>(
        &self,
        place: &StorageKey,
        task: &str,
        request: &str,
    ) -> Result<T, Failure> {
        let work = async { run_task(self.browser, &self.visit(place).await?, task, request).await };
        let outcome = timeout(STEP_DEADLINE, work).await.unwrap_or_else(|_| Err(too_slow()));
        outcome.map_err(|Failure { code, message, .. }| {
            Failure::new(code, format!("the storage of {}: {message}", place.origin))
        })
    }

    async fn visit(&self, place: &StorageKey) -> Result<Context, Failure> {
        let mark = uuid::Uuid::new_v4().simple().to_string();
        let page = |body: String| format!("<link rel=icon href=data:,>{body}");
        let frame = |address: &str| format!("<iframe src='{address}'></iframe>");
        let mut url = format!("{}/{mark}", place.origin);
        let mut pages = HashMap::from([(
            url.clone(),
            page(format!("<script>console.debug('{mark}')</script>")),
        )]);
        if let Some(top) = &place.top_level_site {
            // A data: frame is of no site, which makes a third party of the top's own.
            if *top == place.origin {
                url = format!("data:text/html;base64,{}", STANDARD.encode(frame(&url)));
            }
            let inner = std::mem::replace(&mut url, format!("{top}/{mark}/top"));
            pages.insert(url.clone(), page(frame(&inner)));
        }
        self.browser.update(|state| state.logins.pages.html = pages);
        if let Some(error) =
            self.ask("Page.navigate", json!({ "url": url })).await?.get("errorText")
        {
            return Err(Failure::new(
                Code::Internal,
                format!("Chromium cannot open it ({error})."),
            ));
        }
        let arrived = self
            .browser
            .until(|state| state.logins.pages.arrived.clone().filter(|(said, _)| *said == mark));
        Ok(arrived.await.1)
    }
}

impl Drop for StoragePage<'_> {
    fn drop(&mut self) {
        let cdp = &self.browser.cdp;
        if let Some(id) = &self.hidden {
            return drop(cdp.send_raw(BROWSER, "Target.closeTarget", json!({ "targetId": id })));
        }
        drop(cdp.send_raw(&self.session, "Fetch.disable", Value::Null));
        self.browser.update(|state| state.logins.pages.sessions.remove(&self.session));
    }
}
