//! Commands that read a page.

use super::{choices, parameters};

parameters! {
    Snapshot {
        ..
        target: Option<String>,
        /// From a "more" line
        cursor: Option<String>,
        max_bytes: Option<usize>,
    }

    /// Data: `total`, the number of matches.
    Find {
        text: String,
        ..
        limit: Option<usize>,
        offset: usize,
    }

    /// Data: `content`, `page` and `pages`.
    Read {
        ..
        format: ReadFormat,
        target: Option<String>,
        page: Option<usize>,
        /// Only what is in view
        viewport: bool,
        /// A downloaded file
        file: Option<String>,
        max_bytes: Option<usize>,
    }

    /// Data: `total`, and `elements` with `ref`, `tag`, `text`, `href`, `value`, `bbox` and `visible`.
    Query {
        selector: String,
        ..
        limit: Option<usize>,
    }

    /// Answers with `image` or, under `save`, with `file`. Data: `width` and `height`.
    Screenshot {
        ..
        target: Option<String>,
        full_page: bool,
        r#type: ImageType,
        /// Draw refs on it
        refs: bool,
        /// Give a link instead
        save: bool,
    }

    /// Answers with `file`.
    PrintPdf {
        ..
        landscape: bool,
    }

    /// Answers with a screenshot as `file`. Data: `url`, `title`, `text_excerpt`, `dom_outline`,
    /// `accessibility_outline`, `ocr`, `interactables`, `console_messages`, `page_errors`,
    /// `request_failures` and `tabs`.
    Observe {
        ..
        /// Most interactables
        limit: Option<usize>,
        /// Default true
        ocr: Option<bool>,
    }

    /// Data: `messages` with `level`, `text` and `location`, and `page_errors`.
    Console {
        ..
        level: Level,
        limit: Option<usize>,
    }

    /// Data: `entries`. With `id`, the one entry also has its headers and bodies.
    Network {
        ..
        /// Part of the URL
        filter: Option<String>,
        method: Option<String>,
        failed: bool,
        /// Also images, scripts, styles
        r#static: bool,
        /// One request, with headers and bodies
        id: Option<u64>,
        limit: Option<usize>,
    }
}

choices! {
    ReadFormat "lowercase" { Markdown, Text, Html }
    ImageType "lowercase" { Png, Jpeg }
    Level "lowercase" { Info, Error, Warning, Debug }
}
