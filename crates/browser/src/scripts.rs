//! The scripts of `page/`, ready to inject.

use std::sync::LazyLock;

/// The name of our isolated world.
pub const WORLD: &str = "cloche";

macro_rules! joined {
    ($($file:literal)*) => { concat!($(include_str!(concat!("../page/", $file, ".js"))),*) };
}

/// The event by which the hooks meet the isolated world. No page can guess it.
static GREETING: LazyLock<String> = LazyLock::new(|| uuid::Uuid::new_v4().to_string());

pub static ISOLATED: LazyLock<String> = LazyLock::new(|| {
    let source = joined!(
        "memo" "dom" "redaction" "roles" "names" "refs" "renewal" "outline" "menus" "snapshot" "find"
        "read" "settle" "happenings" "pointer" "presses" "wheel" "fields" "typing" "selection"
        "maps" "sealed" "storage" "picture" "cover" "source" "controls" "locator" "sites" "calls"
    );
    format!("(() => {{ 'use strict';\n{source}\ninstall('{}'); }})()", *GREETING)
});

pub static HOOKS: LazyLock<String> = LazyLock::new(|| {
    let source = joined!("hooks" "timers" "windows");
    format!("(() => {{ 'use strict';\n{source}\ninstallHooks('{}'); }})()", *GREETING)
});

/// A function that runs the agent's script, with `this` as its element.
pub fn around_script(script: &str, most: usize) -> String {
    let runner = joined!("evaluate");
    format!(
        "function () {{ return ({runner})({script}, this === globalThis ? undefined : this, {most}); }}"
    )
}
