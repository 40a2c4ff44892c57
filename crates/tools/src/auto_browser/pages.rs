//! The forms that read a page, its tabs, its logs and its storage.

use std::sync::Arc;

use cloche_protocol::commands::{
    Console, ElementState, Evaluate, GetCookies, GetStorage, ImageType, Level, ListDownloads,
    Network, Observe, Query, Read, ReadFormat, Resize, Screenshot, SetCookies, SetStorage,
    StorageArea, TabAction, Tabs, WaitFor,
};
use cloche_protocol::outputs::{Element, LoggedRequest, Observation, Rect, TabList, TextPage};
use cloche_protocol::{Failure, TabInfo};
use cloche_services::pages::Pages;
use cloche_services::vision::VisualSearch;
use cloche_services::{Context, Nothing, RemoteAccess, Reply, inputs, outputs};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::inputs::MAX_WAIT_MILLIS;
use super::shapes::{DownloadView, InSession, Isolation, Shaping};
use super::{Form, form, page_form};
use crate::catalogue::spec_of;

/// The largest part that a browser gives: a program wants a page whole.
const HTML_PAGE_BYTES: usize = 50_000;

inputs! {
    AwaitSelector {
        selector: String,
        ..
        timeout_ms: u32,
        state: ElementState,
    }
    TabIndex { index: usize, }
    OpenTab {
        ..
        url: String,
        /// Default true
        activate: bool,
    }
    Look {
        ..
        /// Most interactables
        limit: usize,
        /// fast skips OCR
        preset: Preset,
    }
    Capture {
        ..
        /// Comes back in the reply
        label: String,
        target: String,
        full_page: bool,
        r#type: ImageType,
    }
    GetHtml {
        ..
        full_page: bool,
        text_only: bool,
        page: usize,
    }
    Tail { .. limit: usize, }
    NetworkLog {
        ..
        limit: usize,
        method: String,
        url_contains: String,
        /// One request, with headers and bodies
        id: u64,
    }
    EvalJs { expression: String, }
    GetItem {
        ..
        storage_type: StorageArea,
        key: String,
    }
    SetItem {
        key: String,
        value: String,
        ..
        storage_type: StorageArea,
    }
}

#[derive(Clone, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Fast,
    Normal,
    Rich,
}

outputs! {
    AwaitedSelector { selector: String, state: ElementState, }
    OpenedTab { index: Option<usize>, activated: bool, tabs: Vec<TabInfo>, }
    ActivatedTab { index: usize, tabs: Vec<TabInfo>, }
    ClosedTab { closed_index: usize, tabs: Vec<TabInfo>, }
    Html { content: String, r#type: &'static str, page: usize, pages: usize, }
    Elements { selector: String, total: usize, elements: Vec<BoxedElement>, }
    /// Auto Browser has the box's four numbers on the element itself.
    BoxedElement { #[serde(flatten)] element: Element, #[serde(flatten)] bbox: Rect, }
    Captured {
        url: Option<String>,
        label: Option<String>,
        screenshot_url: Option<String>,
        width: u32,
        height: u32,
        takeover_url: Option<String>,
    }
    Observed {
        #[serde(flatten)]
        observation: Observation,
        screenshot_url: Option<String>,
        takeover_url: Option<String>,
        remote_access: RemoteAccess,
        isolation: Option<Isolation>,
    }
    Requests { enabled: bool, entries: Vec<LoggedRequest>, }
    StoredItem { key: String, set: bool, }
}

#[derive(Serialize, JsonSchema)]
struct Items<T> {
    items: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Storage {
    One { key: String, value: Option<Value> },
    All { storage: Map<String, Value> },
}

pub(super) fn forms() -> Vec<Form> {
    [tabs(), reading(), logs(), storage()].into_iter().flatten().collect()
}

fn tabs() -> Vec<Form> {
    fn tabs(action: TabAction, index: Option<usize>) -> Result<Tabs, Failure> {
        Ok(Tabs { action, index, url: None })
    }
    let opened = |asked: OpenTab, TabList { tabs }, it: Shaping| {
        it.in_session(OpenedTab {
            index: tabs.last().map(|tab| tab.index),
            activated: asked.activate != Some(false),
            tabs,
        })
    };
    let activated = |TabIndex { index }, TabList { tabs }, it: Shaping| {
        it.in_session(ActivatedTab { index, tabs })
    };
    let closed = |TabIndex { index }, TabList { tabs }, it: Shaping| {
        it.in_session(ClosedTab { closed_index: index, tabs })
    };
    vec![
        page_form("browser_tabs", |_: Nothing| tabs(TabAction::List, None), |_, list, _| list.tabs)
            .route("GET /sessions/{id}/tabs", "List the tabs")
            .alias("browser.list_tabs"),
        form(spec_of("browser_tabs"), Ok, open_tab, opened)
            .repeatable()
            .route("POST /sessions/{id}/tabs/open", "Open a tab"),
        page_form(
            "browser_tabs",
            |it: TabIndex| tabs(TabAction::Select, Some(it.index)),
            activated,
        )
        .route("POST /sessions/{id}/tabs/activate", "Switch to a tab")
        .alias("browser.activate_tab"),
        page_form("browser_tabs", |it: TabIndex| tabs(TabAction::Close, Some(it.index)), closed)
            .route("POST /sessions/{id}/tabs/close", "Close a tab")
            .alias("browser.close_tab"),
        page_form("browser_resize", Ok, |size: Resize, _, it| it.in_session(size))
            .alias("browser.set_viewport"),
    ]
}

async fn open_tab(
    pages: &Arc<Pages>,
    cx: &Context,
    OpenTab { url, activate }: OpenTab,
) -> Result<Reply<TabList>, Failure> {
    match activate == Some(false) && cx.call.approval_id.is_none() {
        true => pages.open_background_tab(cx, url).await,
        false => pages.run(cx, Tabs { action: TabAction::New, index: None, url }).await,
    }
}

fn reading() -> Vec<Form> {
    let awaited = |AwaitSelector { selector, state, .. }, _, it: Shaping| {
        it.in_session(AwaitedSelector { selector, state: state.unwrap_or_default() })
    };
    let observe = || page_form("browser_observe", look, observed);
    vec![
        page_form("browser_wait_for", await_selector, awaited).alias("browser.wait_for_selector"),
        page_form("browser_read", get_html, html).alias("browser.get_html"),
        page_form("browser_query", Ok, |Query { selector, .. }, found, it| {
            let boxed = |element: Element| BoxedElement { bbox: element.bbox, element };
            it.in_session(Elements {
                selector,
                total: found.total,
                elements: found.elements.into_iter().map(boxed).collect(),
            })
        })
        .alias("browser.find_elements"),
        page_form("browser_take_screenshot", capture, |asked, picture, it| {
            it.in_session(Captured {
                url: it.reply.report.page.as_ref().map(|page| page.url.clone()),
                label: asked.label,
                screenshot_url: it.file_url(),
                width: picture.width,
                height: picture.height,
                takeover_url: it.session().and_then(|session| session.takeover_url),
            })
        })
        .route("POST /sessions/{id}/screenshot", "Save a screenshot")
        .alias("browser.screenshot"),
        observe().route("GET /sessions/{id}/observe", "Observe the page").alias("browser.observe"),
        observe().route("POST /sessions/{id}/observe", "Observe the page"),
        form(spec_of("browser_find_by_vision"), Ok, VisualSearch::find, |_, found, it| {
            it.in_session(found)
        })
        .alias("browser.find_by_vision"),
    ]
}

fn await_selector(asked: AwaitSelector) -> Result<WaitFor, Failure> {
    // Auto Browser allows a minute, and a timeout is only an upper bound.
    let timeout = asked.timeout_ms.map(|millis| f64::from(millis.min(MAX_WAIT_MILLIS)) / 1000.0);
    let (selector, state) = (Some(asked.selector), asked.state.unwrap_or_default());
    Ok(WaitFor { selector, state, timeout, ..WaitFor::default() })
}

fn get_html(GetHtml { full_page, text_only, page }: GetHtml) -> Result<Read, Failure> {
    let format = if text_only == Some(true) { ReadFormat::Text } else { ReadFormat::Html };
    let (viewport, max_bytes) = (full_page == Some(false), Some(HTML_PAGE_BYTES));
    Ok(Read { format, viewport, page, max_bytes, ..Read::default() })
}

fn capture(asked: Capture) -> Result<Screenshot, Failure> {
    let (full_page, r#type) = (asked.full_page == Some(true), asked.r#type.unwrap_or_default());
    Ok(Screenshot { target: asked.target, full_page, r#type, save: true, ..Screenshot::default() })
}

fn look(Look { limit, preset }: Look) -> Result<Observe, Failure> {
    Ok(Observe { limit, ocr: (preset == Some(Preset::Fast)).then_some(false) })
}

fn html(
    asked: GetHtml,
    TextPage { content, page, pages }: TextPage,
    it: Shaping,
) -> InSession<Html> {
    let r#type = if asked.text_only == Some(true) { "text" } else { "html" };
    let mut reply = it.in_session(Html { content, r#type, page, pages });
    // Here `page` is a number.
    reply.events.page = None;
    reply
}

fn observed(_: Look, observation: Observation, it: Shaping) -> InSession<Observed> {
    let (takeover_url, isolation) =
        it.session().map(|session| (session.takeover_url, session.isolation)).unzip();
    let (screenshot_url, remote_access) = (it.file_url(), it.call.remote_access.clone());
    it.in_session(Observed {
        observation,
        screenshot_url,
        takeover_url: takeover_url.flatten(),
        remote_access,
        isolation,
    })
}

fn logs() -> Vec<Form> {
    let console = |Tail { limit }| Ok(Console { level: Level::Debug, limit });
    let failures =
        |Tail { limit }| Ok(Network { failed: true, r#static: true, limit, ..Network::default() });
    let log = |NetworkLog { limit, method, url_contains, id }| {
        Ok(Network { filter: url_contains, method, failed: false, r#static: true, id, limit })
    };
    vec![
        page_form("browser_console_messages", console, |_, log, it| {
            it.in_session(Items { items: log.messages })
        })
        .alias("browser.get_console"),
        page_form("browser_console_messages", console, |_, log, it| {
            it.in_session(Items { items: log.page_errors })
        })
        .alias("browser.get_page_errors"),
        page_form("browser_network_requests", log, |_, log, it| {
            it.in_session(Requests { enabled: true, entries: log.entries })
        })
        .route("GET /sessions/{id}/network-log", "Read the network log")
        .alias("browser.get_network_log"),
        page_form("browser_network_requests", failures, |_, log, it| {
            it.in_session(Items { items: log.entries })
        })
        .alias("browser.get_request_failures"),
        page_form("browser_list_downloads", Ok, |_: ListDownloads, list, it| {
            Vec::from_iter(
                list.downloads.iter().map(|one| DownloadView::new(it.reply.session_id(), one)),
            )
        })
        .route("GET /sessions/{id}/downloads", "List the downloads")
        .alias("browser.list_downloads"),
    ]
}

fn storage() -> Vec<Form> {
    let evaluate = |EvalJs { expression }| Ok(Evaluate { function: expression, target: None });
    let get = |GetItem { storage_type, key }| {
        Ok(GetStorage { area: storage_type.unwrap_or_default(), key })
    };
    let set = |SetItem { key, value, storage_type }| {
        Ok(SetStorage { key, value: Some(value), area: storage_type.unwrap_or_default() })
    };
    vec![
        page_form("browser_evaluate", evaluate, |_, result, it| it.in_session(result))
            .alias("browser.eval_js"),
        page_form("browser_get_cookies", Ok, |_: GetCookies, cookies, it| it.in_session(cookies))
            .alias("browser.get_cookies"),
        page_form("browser_set_cookies", Ok, |_: SetCookies, count, it| it.in_session(count))
            .alias("browser.set_cookies"),
        page_form("browser_get_storage", get, |asked, mut stored, it| {
            it.in_session(match asked.key {
                Some(key) => Storage::One { value: stored.items.remove(&key), key },
                None => Storage::All { storage: stored.items },
            })
        })
        .alias("browser.get_local_storage"),
        page_form("browser_set_storage", set, |asked, _, it| {
            it.in_session(StoredItem { key: asked.key, set: true })
        })
        .alias("browser.set_local_storage"),
    ]
}
