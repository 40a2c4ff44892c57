//! Tools that change which page, or which part of it, is shown.

use cloche_protocol::Effect;
use cloche_protocol::commands::{Back, Forward, Navigate, Reload, Resize, Scroll, Tabs, WaitFor};

use crate::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::page::<Navigate>("browser_navigate", "Open a URL. Returns the page's snapshot.")
            .may_write(),
        Tool::page::<Back>("browser_navigate_back", "Go back."),
        Tool::page::<Forward>("browser_navigate_forward", "Go forward.").full(),
        Tool::page::<Reload>("browser_reload", "Reload.").may_write(),
        Tool::page::<Scroll>("browser_scroll", "Scroll by pixels, to target, or one screen down."),
        Tool::page::<WaitFor>("browser_wait_for", "Wait for text, a selector's state, or a time."),
        Tool::page::<Resize>("browser_resize", "Resize the viewport."),
        Tool::page::<Tabs>("browser_tabs", "List, open, close or select tabs.")
            .counts_as(Effect::Acts),
    ]
}
