//! Logins go both ways between Cloche and the real Playwright.

use std::path::Path;

use cloche_protocol::saved::SavedState;
use cloche_testkit::{node, printed};
use serde_json::json;

use super::rig::{Rig, SHOP, signed_in};
use super::site::Site;

/// Runs a script of `tests/trace`, and gives what it printed.
pub async fn playwright(script: &str, file: &Path, arguments: &[&str]) -> Vec<u8> {
    printed(node(&format!("trace/{script}")).arg(file).args(arguments)).await.into_bytes()
}

#[tokio::test(flavor = "multi_thread")]
async fn playwrights_storage_state_loads_here_and_ours_loads_there() {
    let (site, file) = (Site::start().await, tempfile::NamedTempFile::new().unwrap());
    let without_tab = signed_in("ann").replace("tab=ann", "tab=");
    let visit = async |state: String, script: &str| {
        std::fs::write(&file, state).unwrap();
        let page = site.page(SHOP, &format!("{script}; document.body.append('Finished')"));
        playwright("storage-state.js", file.path(), &[&page]).await
    };
    let theirs = visit(json!({}).to_string(), "await signIn('ann')").await;

    let state = SavedState::from_playwright(&theirs).unwrap();
    let rig = Rig::restored(crate::page::SHELL, &site, &state).await;
    rig.perform(SHOP, "await whoIsIn('here'); sessionStorage.user = 'ann'").await;
    assert_eq!(site.who("here").await, without_tab);

    visit(rig.save().await.0.to_playwright(), "await whoIsIn('there')").await;
    assert_eq!(site.who("there").await, without_tab);
}
