//! Every MCP tool, by family. A model reads the descriptions in every conversation: keep them short.

mod acting;
mod by_hand;
mod diagnostics;
mod navigation;
pub(crate) mod people;
mod reading;
pub(crate) mod sessions;
pub(crate) mod sites;
mod state;

use std::sync::LazyLock;

use cloche_services::Spec;

use crate::Tool;

pub fn catalogue() -> &'static [Tool] {
    static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
        let families = [
            navigation::tools(),
            reading::tools(),
            acting::tools(),
            by_hand::tools(),
            people::tools(),
            state::tools(),
            diagnostics::tools(),
            sessions::tools(),
            sites::tools(),
        ];
        families.into_iter().flatten().collect()
    });
    &ALL
}

pub(crate) fn find(name: &str) -> Option<&'static Tool> {
    catalogue().iter().find(|tool| tool.spec.name == name)
}

pub(crate) fn spec_of(name: &str) -> Spec {
    find(name).expect("a tool of the catalogue").spec
}
