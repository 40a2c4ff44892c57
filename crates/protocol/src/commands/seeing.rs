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

    Find {
        text: String,
        ..
        limit: Option<usize>,
        offset: usize,
    }

    Read {
        ..
        format: ReadFormat,
        target: Option<String>,
        page: Option<usize>,
        /// Only what is in view
        viewport: bool,
        /// A downloaded file
        file: Option<String>,
        encoding: Option<String>,
        max_bytes: Option<usize>,
    }

    ReadSelection {}

    Query {
        selector: String,
        ..
        limit: Option<usize>,
    }

    /// Answers with `image` or, under `save`, with `file`.
    Screenshot {
        ..
        target: Option<String>,
        full_page: bool,
        page: Option<usize>,
        /// Zoom on x,y,width,height
        region: Option<String>,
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

    /// Answers with a screenshot as `file`.
    Observe {
        ..
        /// Most interactables
        limit: Option<usize>,
        /// Default true
        ocr: Option<bool>,
    }

    Console {
        ..
        level: Level,
        limit: Option<usize>,
    }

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
