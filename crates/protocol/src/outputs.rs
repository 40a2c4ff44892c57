//! What commands answer, for a program. Strings here come from pages.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use crate::commands::Level;
use crate::{Download, TabInfo};

macro_rules! outputs {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }
    )*};
}

outputs! {
    /// For a command whose report says it all.
    Empty {}

    TabList { tabs: Vec<TabInfo>, }
    DownloadList { downloads: Vec<Download>, }
    MatchCount { total: usize, }
    BatchProgress { completed: usize, }
    Evaluation { result: Value, }
    CookieList { cookies: Vec<StoredCookie>, }
    CookieCount { set: usize, }
    StorageItems {
        #[schemars(with = "BTreeMap<String, String>")]
        items: Map<String, Value>,
    }
    FilePiece { base64: String, }

    /// False if the browser had been given its state already, or more pieces are to come.
    Restored { restored: bool, }

    #[serde(rename_all = "camelCase")]
    StoredCookie {
        name: String,
        value: String,
        domain: String,
        path: String,
        /// Unix seconds, or -1 for a session cookie.
        expires: Option<Number>,
        http_only: bool,
        secure: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        same_site: Option<String>,
    }

    TextPage {
        content: String,
        page: usize,
        pages: usize,
    }

    /// In CSS pixels.
    #[derive(Copy)]
    Rect {
        x: f64,
        y: f64,
        width: f64,
        height: f64,
    }

    ElementList {
        total: usize,
        elements: Vec<Element>,
    }
    Element {
        r#ref: String,
        tag: String,
        text: String,
        href: Option<String>,
        value: Option<String>,
        bbox: Rect,
        visible: bool,
    }

    Picture {
        width: u32,
        height: u32,
        /// The picture's pixels to one of the page's.
        scale: f64,
        /// The refs that are drawn on it.
        controls: Vec<DrawnRef>,
    }
    DrawnRef {
        r#ref: u64,
        bbox: Rect,
    }

    Observation {
        url: String,
        title: String,
        text_excerpt: String,
        dom_outline: DomOutline,
        accessibility_outline: String,
        ocr: Ocr,
        interactables: Vec<Interactable>,
        console_messages: Vec<ConsoleMessage>,
        page_errors: Vec<String>,
        request_failures: Vec<LoggedRequest>,
        tabs: Vec<TabInfo>,
    }
    DomOutline {
        headings: Vec<Heading>,
        forms: Vec<Form>,
        counts: ElementCounts,
    }
    Heading {
        /// `h1`, `h2` or `h3`.
        level: String,
        text: String,
    }
    Form {
        action: String,
        method: String,
        fields: Vec<FormField>,
    }
    FormField {
        tag: String,
        r#type: String,
        name: String,
        label: String,
        disabled: bool,
    }
    ElementCounts {
        links: usize,
        buttons: usize,
        inputs: usize,
        forms: usize,
    }
    Interactable {
        element_id: String,
        role: String,
        label: String,
        href: Option<String>,
        bbox: Rect,
    }
    Ocr {
        available: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
        text_excerpt: String,
        blocks: Vec<OcrBlock>,
    }
    OcrBlock {
        text: String,
        confidence: f64,
        bbox: Rect,
    }

    ConsoleLog {
        messages: Vec<ConsoleMessage>,
        page_errors: Vec<String>,
    }
    ConsoleMessage {
        level: Level,
        text: String,
        location: String,
    }

    NetworkLog { entries: Vec<LoggedRequest>, }
    LoggedRequest {
        id: u64,
        method: String,
        url: String,
        resource_type: String,
        status: Option<u16>,
        content_type: String,
        size: u64,
        duration_ms: Option<u64>,
        failed: bool,
        blocked: bool,
        failure_text: Option<String>,
        /// Only for a request that was asked for by its id.
        #[serde(flatten)]
        contents: Option<RequestContents>,
    }

    LighthouseSummary {
        url: String,
        /// Of 100, by category.
        #[schemars(with = "BTreeMap<String, Option<u8>>")]
        scores: Map<String, Value>,
        #[schemars(with = "BTreeMap<String, String>")]
        metrics: Map<String, Value>,
        findings: Vec<Finding>,
        warnings: Vec<String>,
    }
    Finding {
        category: String,
        id: String,
        title: String,
        value: String,
    }

    /// Each has the fields that its site's file names. One of a list also has `author`, `text`,
    /// `links`, `images`, `tag` and `y_position`.
    SiteItems { items: Vec<Map<String, Value>>, }
    Performed {
        /// Which of the recipe's endings showed, and its text.
        ending: Option<(String, String)>,
        typed: bool,
        /// Whether an approval covered it.
        approved: bool,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequestContents {
    #[schemars(with = "BTreeMap<String, String>")]
    pub request_headers: Map<String, Value>,
    pub request_body: Option<String>,
    #[schemars(with = "BTreeMap<String, String>")]
    pub response_headers: Map<String, Value>,
    pub response_body: String,
}
