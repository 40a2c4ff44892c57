//! Tools that read a page.

use cloche_protocol::Effect;
use cloche_protocol::commands::{Find, Observe, Query, Read, Screenshot, Snapshot};
use cloche_services::vision::VisualSearch;

use crate::arguments::{ignore, rename};
use crate::render::Text;
use crate::{Arguments, Tool};

pub(super) fn tools() -> Vec<Tool> {
    let snapshot = "Outline the page with refs, from what is in view. Any target is a ref or a unique \
        CSS selector.";
    let find = "Search the whole page for text. Returns the matching rows or items, with refs.";
    let query =
        "List the elements that match a CSS selector: ref, text, link, value, box, visibility.";
    let vision = "Find what is in view by how it looks, with a vision model. Gives its ref and box. \
        Try browser_find first.";
    vec![
        Tool::page::<Snapshot>("browser_snapshot", snapshot)
            .adapting(|arguments| ignore(arguments, &["filename", "depth", "boxes"])),
        Tool::page::<Find>("browser_find", find).adapting(|arguments| {
            ignore(arguments, &["filename"]);
            rename(arguments, "maxResults", "limit");
        }),
        Tool::page::<Read>(
            "browser_read",
            "Read the page or a file, as Markdown by default, paged.",
        ),
        Tool::page::<Query>("browser_query", query).full(),
        Tool::page::<Screenshot>(
            "browser_take_screenshot",
            "Picture the viewport, page or target.",
        )
        .adapting(save_if_named),
        Tool::page::<Observe>("browser_observe", "Text, controls, OCR, errors and tabs at once."),
        Tool::new(
            ("browser_find_by_vision", vision),
            Effect::Reads,
            Ok,
            VisualSearch::find,
            Text::json,
        )
        .full(),
    ]
}

fn save_if_named(arguments: &mut Arguments) {
    ignore(arguments, &["scale"]);
    if arguments.remove("filename").is_some_and(|name| name.is_string()) {
        arguments.insert("save".into(), true.into());
    }
}
