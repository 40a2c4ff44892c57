//! Renderers and browsers that crash or hang.

use std::fs;

use cloche_testkit::eventually;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::page::{IMPATIENT, Page, holds};

/// The Chromium processes of this test's own gateway, known by its data folder, with their flags.
fn processes(page: &Page) -> Vec<(Pid, String)> {
    let folder = page.gateway.data_dir().to_str().unwrap();
    let own = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        let flags = fs::read_to_string(entry.path().join("cmdline")).ok()?;
        let in_folder =
            fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(folder));
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        (flags.contains("--type=") && in_folder
            || flags.contains(&format!("--user-data-dir={folder}")))
        .then_some((pid, flags))
    };
    fs::read_dir("/proc").unwrap().filter_map(own).collect()
}

on_both_browsers! {
    async fn a_script_that_loops_for_ever_is_stopped(page, IMPATIENT) {
        let shown = page.show(r#"<button id="once" onclick="for (;;);">Once</button>
            <button id="again" onclick="setInterval(() => { for (;;); })">Again</button>"#).await;
        holds(&page.fails("click", json!({ "target": "#once" }), "page_crashed").await, &["looping"]);
        assert_eq!(page.snapshot().await.matches("button").count(), shown.matches("button").count());
        holds(&page.fails("click", json!({ "target": "#again" }), "page_crashed").await, &["looping"]);
        holds(&page.go("/basic").await, &["button \"Count\""]);
        page.fails("evaluate", json!({ "function": "() => { for (;;); }" }), "page_crashed").await;
        page.fails("evaluate", json!({ "function": "() => new Promise(() => {})" }), "timeout").await;
        let looping = page.put("<script>for (;;);</script>").await;
        page.fails("navigate", json!({ "url": page.site.url(&looping) }), "page_crashed").await;
        holds(&page.go("/basic").await, &["button \"Count\""]);
    }

    async fn a_crashed_renderer_is_named_and_the_tab_recovers(page) {
        page.go("/basic").await;
        let crash = "const all = []; for (;;) all.push(new Array(1e7).fill(1.5))";
        page.show(&format!(r#"<button onclick="{crash}">Crash</button>"#)).await;
        page.fails("click", json!({ "target": "button" }), "page_crashed").await;
        holds(&page.go("/basic").await, &["button \"Count\""]);
    }

    async fn when_chromium_dies_the_session_says_so_and_leaves_no_process(page) {
        page.go("/basic").await;
        // The browser itself, and any launcher script around it.
        for (browser, _) in processes(page).into_iter().filter(|(_, flags)| !flags.contains("--type=")) {
            let _ = kill_process(browser, Signal::KILL);
        }
        eventually("the session failed", async || {
            let result = page.gateway.call(&page.session, "browser_snapshot", json!({})).await;
            assert!(result.is_error);
            result.text.starts_with("session_failed") && result.text.contains("Chromium exited")
        }).await;
        eventually("its processes ended", async || processes(page).is_empty()).await;
    }

    async fn floods_of_tabs_and_messages_stay_bounded(page) {
        let shown = page.show(r#"<button onclick="for (let n = 0; n < 55; n++) window.open('about:blank')">Tabs</button>
            <button onclick="for (let n = 0; n < 3000; n++) console.log('x'.repeat(3000), n)">Log</button>"#).await;
        page.click(&shown, "Log").await;
        let console = page.ok("console_messages", json!({ "limit": 500 })).await;
        assert!(console.len() < 12_000);
        holds(&console, &["earlier ones are left out"]);
        assert!(page.click(&shown, "Tabs").await.len() < 12_000);
        eventually("the tabs were capped", async || page.ok("tabs", json!({ "action": "list" })).await.contains("49: ")).await;
        page.fails("tabs", json!({ "action": "new" }), "limit_exceeded").await;
    }
}
